package consumer

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/internal/failures"
	"github.com/hookline/hookline/internal/wait"
)

const (
	troublePause = 500 * time.Millisecond
	// lastPageTime lets the page in hand be acknowledged, since other settings could give its records other keys.
	lastPageTime = time.Second
)

// consumer takes the records of one source, as it was at one revision.
type consumer struct {
	*Consumers
	source *catalog.Source
	// wake says that records have begun to wait.
	wake      chan struct{}
	logParked rate.Sometimes
	stop      context.CancelFunc
	running   sync.WaitGroup

	mu sync.Mutex
	// heard says that the broker has answered, or has failed to.
	heard    bool
	lag      int64
	troubles [parts]error
}

// part is one that can be in trouble by itself.
type part int

const (
	reaching part = iota
	taking
	publishingWaiting
	parts
)

func (s *Consumers) start(ctx context.Context, source *catalog.Source) *consumer {
	c := &consumer{Consumers: s, source: source, wake: make(chan struct{}, 1), logParked: rate.Sometimes{Interval: time.Minute}}
	ctx, c.stop = context.WithCancel(ctx)
	if source.Broker.Paused {
		return c
	}
	c.dropped.Add(ctx, 0, c.labels()) // so that a rate sees its first increase
	c.running.Go(func() { c.publishWaiting(ctx) })
	c.running.Go(func() {
		for ctx.Err() == nil {
			if err := c.consume(ctx); ctx.Err() == nil {
				c.Away(err)
				wait.Sleep(ctx, troublePause)
			}
		}
	})
	return c
}

// consume returns when ctx ends, or with the reason why there is no subscription.
func (c *consumer) consume(ctx context.Context) error {
	settings := settingsOf(&c.source.Source)
	driver, err := c.Drivers.find(settings)
	if err != nil {
		return err
	}
	subscriber, err := driver.Open(settings, c)
	if err != nil {
		return err
	}
	defer subscriber.Close()
	finishing, cutOff := context.WithCancel(context.WithoutCancel(ctx))
	defer cutOff()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastPageTime, cutOff) })()

	pages, err := subscriber.Subscribe(finishing, settings.Topic)
	for err == nil && ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case page, open := <-pages:
			if !open {
				return errors.New("the subscription has ended")
			}
			if c.take(finishing, broker.Records(page)) {
				page.Ack()
			}
		}
	}
	return err
}

// Reached implements [broker.Watcher].
func (c *consumer) Reached(lag int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.heard, c.lag, c.troubles[reaching] = true, lag, nil
}

// Away implements [broker.Watcher].
func (c *consumer) Away(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.heard, c.troubles[reaching] = true, cause
}

// Dropped implements [broker.Watcher].
func (c *consumer) Dropped(records int64) {
	c.dropped.Add(context.Background(), records, c.labels())
	c.Log.Error("the broker removed records before they were read: keep them there for longer", "source", c.source.ID.String(), "records", records)
}

func (c *consumer) setTrouble(p part, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.troubles[p] = err
}

func (c *consumer) state() (heard bool, lag int64, trouble error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.heard, c.lag, cmp.Or(c.troubles[:]...)
}

// report shows the state on the source, and a trouble that lasts in the log and to doctor.
func (c *consumer) report() {
	heard, lag, trouble := c.state()
	if !heard {
		return
	}
	c.reportFailure(trouble)
	c.Store.Catalog.NoteConsumption(c.source, lag, trouble)
}

func (c *consumer) reportFailure(err error) {
	c.Store.Failures.ReportFor(failures.Brokers, "source "+c.source.ID.String(), err)
}

func (c *consumer) noteAccepted() {
	c.Store.Catalog.NoteActivity(c.source.ID, catalog.SourceActivity{AcceptedAt: time.Now().Truncate(time.Microsecond)})
}
