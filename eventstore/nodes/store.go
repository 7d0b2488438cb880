package nodes

import (
	"context"
	"time"

	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/migrations"
)

// Store is safe for concurrent use.
type Store struct {
	db        *pg.DB
	intervals Intervals
	rollout   *rollout
}

// Open checks that the keyring opens the database's secrets, and follows upgrades and changes of key until Close.
func Open(ctx context.Context, db *pg.DB) (*Store, error) {
	s := &Store{db: db, intervals: DefaultIntervals()}
	if err := s.checkKeys(ctx); err != nil {
		return nil, err
	}
	var (
		upgrading  bool
		asked, now = time.Now(), time.Time{}
	)
	if err := db.Queries.QueryRow(ctx, `SELECT finished < $1, clock_timestamp() FROM hookline.schema_state`, migrations.Current()).Scan(&upgrading, &now); err != nil {
		return nil, pg.Classify(err)
	}
	db.Clock.Observe(asked, now)
	if !upgrading {
		if err := s.rotateKey(ctx); err != nil {
			return nil, err
		}
	}
	s.rollout = startRollout(s, upgrading)
	return s, nil
}

// Close ends the Lifetime.
func (s *Store) Close() { s.rollout.stop() }
