package outbox

import (
	"context"
	"crypto/sha256"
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
	// digest changes when any row is parked, or parked again.
	digest []byte
}

// announcer decides when _system hears of parked rows.
type announcer struct {
	notices *rate.Limiter
	next    time.Time
	known   census
	// parkedSince says that this process has parked rows since the known census.
	parkedSince bool
}

func newAnnouncer(poll time.Duration) announcer {
	return announcer{notices: rate.NewLimiter(rate.Every(noticePolls*poll), noticeBurst)}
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
	var now census
	if err := d.outbox.pool.QueryRow(ctx, `
		SELECT count(*), coalesce(max(number), 0), coalesce(max(created_at), 'epoch'), sum(uuid_hash_extended(id, xmin::text::bigint))::text
		FROM hookline_outbox.messages WHERE parked_reason IS NOT NULL`).Scan(&now.count, &now.lastNumber, &now.lastCreated, &now.digest); err != nil {
		return explain(err)
	}
	if now.count > a.known.count || now.lastNumber > a.known.lastNumber || (a.parkedSince && now.count > 0) {
		latest, err := d.outbox.readParked(ctx, `true ORDER BY age(xmin), number DESC LIMIT $1`, noticeRows)
		if err != nil {
			return err
		}
		if err := d.log.Publish(ctx, []*engine.Message{engine.ParkedNotice(now.noticeID(), now.count, latest, time.Now())}); err != nil {
			return logTrouble(err)
		}
		a.notices.Allow()
	}
	a.known, a.parkedSince = now, false
	return nil
}

// noticeID is the same for each process that finds these rows, so the log stores their notice once.
func (c *census) noticeID() engine.MessageID {
	hash := sha256.Sum256(c.digest)
	hash[8] = hash[8]&0x3f | 0x80 // a UUID's variant
	return messageID(c.lastCreated, [16]byte(hash[:16]))
}
