package query

import (
	"encoding/json"
	"fmt"
	"time"
)

// Tally is what happened in a stretch of time. Across tenants it leaves out SystemTenant.
type Tally struct {
	// Messages were accepted. An endpoint has none.
	Messages int64
	Attempts int64
	// Succeeded counts attempts and deliveries alike.
	Succeeded        int64
	FailedDeliveries int64
	// Latency runs from a message's acceptance to the receiver's 2xx, and leaves out replays. Duration is that of attempts.
	Latency, Duration Histogram
	// The parts are of those deliveries in Latency that have a split.
	Hookline, Queue, Held, Receiver Part
}

// Part is one part of the latency of some deliveries.
type Part struct {
	Histogram
	microseconds float64
}

// Mean reports false if nothing was counted.
func (p *Part) Mean() (time.Duration, bool) {
	count := p.count()
	return time.Duration(p.microseconds / float64(max(1, count)) * float64(time.Microsecond)), count > 0
}

// FailedAttempts counts those that were tried again too.
func (t *Tally) FailedAttempts() int64 { return t.Attempts - t.Succeeded }

// SuccessRate returns the share of attempts that succeeded, or false if there were none.
func (t *Tally) SuccessRate() (float64, bool) {
	return float64(t.Succeeded) / float64(max(1, t.Attempts)), t.Attempts > 0
}

func (t *Tally) parts() [4]*Part { return [...]*Part{&t.Hookline, &t.Queue, &t.Held, &t.Receiver} }

func (t *Tally) add(other *Tally) {
	t.Messages += other.Messages
	t.Attempts += other.Attempts
	t.Succeeded += other.Succeeded
	t.FailedDeliveries += other.FailedDeliveries
	t.Latency.add(&other.Latency)
	t.Duration.add(&other.Duration)
	for i, part := range other.parts() {
		t.parts()[i].add(&part.Histogram)
		t.parts()[i].microseconds += part.microseconds
	}
}

// tallyRow is a row of hookline.stats. It comes as JSON, so that it can be read before an upgrade has added all its columns.
type tallyRow struct {
	Start time.Time `json:"start"`
	Name  string    `json:"name"`

	Messages         int64 `json:"messages"`
	Attempts         int64 `json:"attempts"`
	Succeeded        int64 `json:"succeeded"`
	FailedDeliveries int64 `json:"failed_deliveries"`
	Split            int64 `json:"split"`

	HooklineSum float64 `json:"hookline_us"`
	QueueSum    float64 `json:"queue_us"`
	HeldSum     float64 `json:"held_us"`
	ReceiverSum float64 `json:"receiver_us"`

	Latency  Histogram `json:"latency"`
	Duration Histogram `json:"duration"`
	Hookline Histogram `json:"hookline"`
	Queue    Histogram `json:"queue"`
	Held     Histogram `json:"held"`
	Receiver Histogram `json:"receiver"`
}

func (r *tallyRow) read(text []byte) error {
	*r = tallyRow{}
	if err := json.Unmarshal(text, r); err != nil {
		return fmt.Errorf("read the statistics: %w: run `hookline rebuild`", err)
	}
	return nil
}

func (r *tallyRow) tally() Tally {
	t := Tally{
		Messages: r.Messages, Attempts: r.Attempts, Succeeded: r.Succeeded, FailedDeliveries: r.FailedDeliveries,
		Latency: r.Latency, Duration: r.Duration,
		Hookline: Part{r.Hookline, r.HooklineSum}, Queue: Part{r.Queue, r.QueueSum},
		Held: Part{r.Held, r.HeldSum}, Receiver: Part{r.Receiver, r.ReceiverSum},
	}
	for _, part := range t.parts() {
		part.zeros = r.Split - part.count()
	}
	return t
}
