// Package feed makes a watermill subscriber of a driver's sessions. It cuts pages, waits for their
// acknowledgement, asks for the lag, and connects again.
package feed

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/cenkalti/backoff/v5"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/internal/wait"
)

// Timeout bounds each request to a broker.
const Timeout = 5 * time.Second

const (
	probeInterval = time.Second
	// A session outlives a few failed probes, since a cluster may only be electing a leader.
	probesFailed = 3
	longestPause = 2 * time.Second
	// lastAck is how long a closing subscriber waits for the broker to take an acknowledgement.
	lastAck = 2 * time.Second
)

// Dial starts a session at the first unacknowledged record of each partition.
type Dial func(ctx context.Context, topic string) (Session, error)

// Session is one connection to a broker. An error from Read or an Ack ends it.
type Session interface {
	// Read returns what follows the last batch, and may wait a while for that.
	Read(context.Context) (Batch, error)
	// Lag counts the unacknowledged records. It runs beside Read.
	Lag(context.Context) (int64, error)
	Close()
}

// Batch is what one Read brought. Either field may be nil.
type Batch struct {
	Records []broker.Record
	// Ack is called once these records and all before them are acknowledged.
	Ack func(context.Context) error
}

// Subscriber is a [message.Subscriber].
type Subscriber struct {
	dial    Dial
	watcher broker.Watcher
	open    context.Context
	close   context.CancelFunc
	// mu keeps a subscription from starting while Close waits.
	mu      sync.Mutex
	running sync.WaitGroup
}

// New does no I/O.
func New(dial Dial, watcher broker.Watcher) *Subscriber {
	s := &Subscriber{dial: dial, watcher: watcher}
	s.open, s.close = context.WithCancel(context.Background())
	return s
}

// Subscribe does not wait for the broker.
func (s *Subscriber) Subscribe(ctx context.Context, topic string) (<-chan *message.Message, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open.Err() != nil {
		return nil, errors.New("the subscriber is closed")
	}
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(s.open, cancel)
	subscription := &subscription{Subscriber: s, topic: topic, pages: make(chan *message.Message)}
	s.running.Go(func() {
		defer forget()
		defer cancel()
		subscription.run(ctx)
	})
	return subscription.pages, nil
}

// Close tells the broker of what has been acknowledged, if it answers soon, and disconnects.
func (s *Subscriber) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.close()
	s.running.Wait()
	return nil
}

type subscription struct {
	*Subscriber
	topic string
	pages chan *message.Message
	// out is the page that waits for its Ack. It outlives a session.
	out *message.Message
}

func (s *subscription) run(ctx context.Context) {
	defer close(s.pages)
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 100*time.Millisecond, longestPause
	// After a failure the first probe waits, so that a broker which answers but refuses to be read stays away.
	for firstProbe := time.Duration(0); ; firstProbe = probeInterval {
		began := time.Now()
		err := s.follow(ctx, firstProbe)
		if ctx.Err() != nil {
			return
		}
		s.watcher.Away(err)
		if time.Since(began) > longestPause {
			pauses.Reset()
		}
		if !wait.Sleep(ctx, pauses.NextBackOff()) {
			return
		}
	}
}

// follow runs one session, and returns why it ended.
func (s *subscription) follow(subscribed context.Context, firstProbe time.Duration) error {
	dialing, cancel := context.WithTimeout(subscribed, 3*Timeout)
	session, err := s.dial(dialing, s.topic)
	cancel()
	if err != nil {
		return err
	}
	defer session.Close()

	ctx, end := context.WithCancelCause(subscribed)
	batches := make(chan Batch)
	var helpers sync.WaitGroup
	helpers.Go(func() { end(readAhead(ctx, session, batches)) })
	helpers.Go(func() { end(s.probe(ctx, session, firstProbe)) })
	end(s.handOver(ctx, batches))
	helpers.Wait()
	return context.Cause(ctx)
}

// readAhead holds one batch while another is handed over, which bounds the memory.
func readAhead(ctx context.Context, session Session, batches chan<- Batch) error {
	for ctx.Err() == nil {
		batch, err := session.Read(ctx)
		if err != nil {
			return err
		}
		if batch.Records != nil || batch.Ack != nil {
			select {
			case batches <- batch:
			case <-ctx.Done():
			}
		}
	}
	return ctx.Err()
}

func (s *subscription) probe(ctx context.Context, session Session, pause time.Duration) error {
	for failed := 0; wait.Sleep(ctx, pause); pause = probeInterval {
		asking, cancel := context.WithTimeout(ctx, Timeout)
		lag, err := session.Lag(asking)
		cancel()
		switch {
		case ctx.Err() != nil:
		case err == nil:
			failed = 0
			s.watcher.Reached(lag)
		case failed+1 == probesFailed:
			return err
		default:
			failed++
			s.watcher.Away(err)
		}
	}
	return ctx.Err()
}

func (s *subscription) handOver(ctx context.Context, batches <-chan Batch) error {
	for s.settle(ctx) {
		select {
		case batch := <-batches:
			for rest := batch.Records; len(rest) > 0; {
				size := pageLength(rest)
				if !s.offer(ctx, broker.NewPage(rest[:size])) || !s.settle(ctx) {
					return ctx.Err()
				}
				rest = rest[size:]
			}
			if err := acknowledge(ctx, batch); err != nil {
				return err
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return ctx.Err()
}

func pageLength(records []broker.Record) (length int) {
	for bytes := 0; length < min(len(records), broker.PageRecords) && bytes < broker.PageBytes; length++ {
		bytes += records[length].Size()
	}
	return length
}

func (s *subscription) offer(ctx context.Context, page *message.Message) bool {
	select {
	case s.pages <- page:
		s.out = page
		return true
	case <-ctx.Done():
		return false
	}
}

// settle waits until no page is out, and reports whether that came about.
func (s *subscription) settle(ctx context.Context) bool {
	for s.out != nil {
		select {
		case <-s.out.Acked():
			s.out = nil
		case <-s.out.Nacked():
			if !s.offer(ctx, s.out.Copy()) {
				return false
			}
		case <-ctx.Done():
			// An Ack just before Close counts.
			select {
			case <-s.out.Acked():
				s.out = nil
			default:
				return false
			}
		}
	}
	return true
}

func acknowledge(ctx context.Context, batch Batch) error {
	if batch.Ack == nil {
		return nil
	}
	acking, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*Timeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		wait.Sleep(acking, lastAck)
		cancel()
	})()
	return batch.Ack(acking)
}
