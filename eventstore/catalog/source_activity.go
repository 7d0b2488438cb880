package catalog

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/internal/failures"
)

const (
	// activityDelay is the least time between two writes of a node, whatever the number of requests and sources.
	activityDelay = 5 * time.Second
	// maxUnsavedActivity bounds the sources that wait for a write. Others go unnoted until it is done.
	maxUnsavedActivity = 10_000
	lastWriteTimeout   = time.Second
)

// SourceActivity is what last became of a source's requests. A zero time means never.
type SourceActivity struct {
	AcceptedAt time.Time `json:"accepted_at,omitzero"`
	RefusedAt  time.Time `json:"refused_at,omitzero"`
	Refusal    Refusal   `json:"refusal,omitzero"`
	// These are of a source with a broker.
	ReportedAt  time.Time   `json:"reported_at,omitzero"`
	Consumption Consumption `json:"consumption,omitzero"`
}

// Refusal is why a request was turned down. It quotes nothing of the request. Its JSON is the stored format.
type Refusal struct {
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

// merge keeps the later of each outcome.
func (a SourceActivity) merge(other SourceActivity) SourceActivity {
	if other.AcceptedAt.After(a.AcceptedAt) {
		a.AcceptedAt = other.AcceptedAt
	}
	if other.RefusedAt.After(a.RefusedAt) {
		a.RefusedAt, a.Refusal = other.RefusedAt, other.Refusal
	}
	if other.ReportedAt.After(a.ReportedAt) {
		a.ReportedAt, a.Consumption = other.ReportedAt, other.Consumption
	}
	return a
}

// unsavedActivity is what this node knows, and the database may not.
type unsavedActivity struct {
	mu       sync.Mutex
	bySource map[engine.SourceID]SourceActivity
	// timer is set from a first note until all are saved.
	timer  *time.Timer
	closed bool
}

// NoteActivity remembers an outcome, and has it written a little later.
func (s *Store) NoteActivity(id engine.SourceID, activity SourceActivity) {
	u := &s.activity
	u.mu.Lock()
	defer u.mu.Unlock()
	known, waiting := u.bySource[id]
	if u.closed || (!waiting && len(u.bySource) >= maxUnsavedActivity) {
		return
	}
	if u.timer == nil {
		u.bySource = map[engine.SourceID]SourceActivity{}
		u.timer = time.AfterFunc(activityDelay, s.keepSavingActivity)
	}
	u.bySource[id] = known.merge(activity)
}

func (s *Store) keepSavingActivity() {
	err := s.saveActivity(context.Background())
	u := &s.activity
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.closed {
		return
	}
	s.db.Failures.Report(failures.Sources, err)
	if len(u.bySource) == 0 {
		u.timer = nil
		return
	}
	u.timer.Reset(activityDelay)
}

// Close writes what is unsaved, if the database answers at once.
func (s *Store) Close() {
	u := &s.activity
	u.mu.Lock()
	if u.closed = true; u.timer != nil {
		u.timer.Stop()
	}
	u.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), lastWriteTimeout)
	defer cancel()
	_ = s.saveActivity(ctx) // only a display depends on it
}

func (s *Store) saveActivity(ctx context.Context) error {
	var (
		ids   []engine.SourceID
		notes []SourceActivity
	)
	u := &s.activity
	u.mu.Lock()
	for id, note := range u.bySource {
		ids, notes = append(ids, id), append(notes, note)
	}
	u.mu.Unlock()
	if len(ids) == 0 {
		return nil
	}
	// Nodes lock the rows in one order, and pass over a source that is being deleted.
	err := s.db.Exec(ctx, `
		INSERT INTO hookline.source_activity AS a
		SELECT source.id, (note ->> 'accepted_at')::timestamptz, (note ->> 'refused_at')::timestamptz, note -> 'refusal',
		       (note ->> 'reported_at')::timestamptz, note -> 'consumption'
		FROM unnest($1::uuid[], $2::jsonb[]) AS notes (id, note),
		     LATERAL (SELECT id FROM hookline.sources WHERE id = notes.id FOR KEY SHARE SKIP LOCKED) source
		ORDER BY 1
		ON CONFLICT (id) DO UPDATE SET
			accepted_at = greatest(a.accepted_at, excluded.accepted_at), refused_at = greatest(a.refused_at, excluded.refused_at),
			refusal = CASE WHEN a.refused_at IS NULL OR excluded.refused_at > a.refused_at THEN excluded.refusal ELSE a.refusal END,
			reported_at = greatest(a.reported_at, excluded.reported_at),
			consumption = CASE WHEN a.reported_at IS NULL OR excluded.reported_at > a.reported_at THEN excluded.consumption ELSE a.consumption END`, ids, notes)
	if err != nil {
		return err
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	for i, id := range ids {
		if u.bySource[id] == notes[i] {
			delete(u.bySource, id)
		}
	}
	return nil
}

// AddActivity fills in the sources' Activity, with what this node has yet to write, and what they hold.
func (s *Store) AddActivity(ctx context.Context, sources ...*Source) error {
	ids, byID := make([]engine.SourceID, len(sources)), map[engine.SourceID]*Source{}
	s.activity.mu.Lock() // first, or a note that is saved in between would be in neither place
	for i, source := range sources {
		ids[i], byID[source.ID], source.Activity = source.ID, source, s.activity.bySource[source.ID]
	}
	s.activity.mu.Unlock()
	_, err := pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (id engine.SourceID, err error) {
		var (
			accepted, refused, reported pgtype.Timestamptz
			refusal                     Refusal
			consumption                 Consumption
		)
		if err = row.Scan(&id, &accepted, &refused, &refusal, &reported, &consumption); err == nil {
			byID[id].Activity = byID[id].Activity.merge(SourceActivity{accepted.Time, refused.Time, refusal, reported.Time, consumption})
		}
		return id, err
	}, `SELECT id, accepted_at, refused_at, coalesce(refusal, '{}'), reported_at, coalesce(consumption, '{}')
		FROM hookline.source_activity WHERE id = ANY ($1)`, ids)
	for _, source := range sources {
		if err == nil && source.HasBroker() {
			source.Held, err = s.Held(ctx, source.ID)
		}
	}
	return err
}
