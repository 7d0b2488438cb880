package outbox

import (
	"context"
	"crypto/sha256"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/hookline/hookline/engine"
)

const (
	// censusPolls is the least pause between two counts of the parked rows. Triggers park rows
	// too, so only a count finds them all. It reads the whole table, and gets one part in censusShare of the time.
	censusPolls = 10
	censusShare = 20
	// After noticeBurst notices, there is one every noticePolls.
	noticeBurst = 10
	noticePolls = 600
	noticeRows  = 10
)

// census describes the parked rows at one moment.
type census struct {
	count, lastNumber int64
	lastCreated       time.Time
	// byThisProcess is announcer.parked from just before.
	byThisProcess int64
	// digest changes when any row is parked, or parked again.
	digest []byte
}

// announcer decides when _system hears of parked rows.
type announcer struct {
	notices *rate.Limiter
	next    time.Time
	known   census
	// parked counts the passes that have parked rows. One that was retried comes back without raising any other figure.
	parked atomic.Int64
}

func noticeLimit(poll time.Duration) *rate.Limiter {
	return rate.NewLimiter(rate.Every(noticePolls*poll), noticeBurst)
}

// announceAfter runs beside the passes, so that a long count delays no row. A pass that succeeded shows that the outbox is ours.
func (d *drainer) announceAfter(ctx context.Context, passed <-chan struct{}) {
	seldom := rate.Sometimes{Interval: noticePolls * d.Poll}
	for range passed {
		if err := d.announce(ctx); err != nil && ctx.Err() == nil {
			seldom.Do(func() { d.Logger.Warn("could not announce parked outbox rows, and will try again", "error", err) })
		}
	}
}

// announce raises one notice for all rows that were parked since the last, if it is time.
func (d *drainer) announce(ctx context.Context) error {
	a, start := &d.announcer, time.Now()
	if start.Before(a.next) || a.notices.Tokens() < 1 {
		return nil
	}
	defer func() { a.next = time.Now().Add(max(censusPolls*d.Poll, censusShare*time.Since(start))) }()
	ctx, cancel := context.WithTimeout(ctx, d.LockTimeout)
	defer cancel()
	now := census{byThisProcess: a.parked.Load()}
	if err := d.outbox.pool.QueryRow(ctx, `
		SELECT count(*), coalesce(max(number), 0), coalesce(max(created_at), 'epoch'), sum(uuid_hash_extended(id, xmin::text::bigint))::text
		FROM hookline_outbox.messages WHERE parked_reason IS NOT NULL`).Scan(&now.count, &now.lastNumber, &now.lastCreated, &now.digest); err != nil {
		return explain(err)
	}
	if now.count > a.known.count || now.lastNumber > a.known.lastNumber || (now.byThisProcess > a.known.byThisProcess && now.count > 0) {
		latest, err := d.outbox.readParked(ctx, `true ORDER BY age(xmin), number DESC LIMIT $1`, noticeRows)
		if err != nil {
			return err
		}
		if err := d.log.Publish(ctx, []*engine.Message{engine.ParkedNotice(now.noticeID(), now.count, latest, time.Now())}); err != nil {
			return logTrouble(err)
		}
		a.notices.Allow()
	}
	a.known = now
	return nil
}

// noticeID is the same for each process that finds these rows, so the log stores their notice once.
func (c *census) noticeID() engine.MessageID {
	hash := sha256.Sum256(c.digest)
	hash[8] = hash[8]&0x3f | 0x80 // a UUID's variant
	return messageID(c.lastCreated, [16]byte(hash[:16]))
}
