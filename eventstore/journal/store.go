package journal

import (
	"context"

	"golang.org/x/sync/singleflight"

	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/nodes"
)

// Store is safe for concurrent use.
type Store struct {
	db    *pg.DB
	nodes *nodes.Store

	directory *directory
	filters   *filters
	admission *admission
	rates     publishRates
	appender  *appender
	cache     *messageCache
	feed      *feed
	activity  activity
	// Those who ask the same at the same time share one query.
	readiness, loads singleflight.Group
	instruments      *instruments
}

// Open starts the appender, which runs until Close or the end of the process's lifetime.
func Open(ctx context.Context, db *pg.DB, self *nodes.Store) (*Store, error) {
	s := &Store{db: db, nodes: self, filters: newFilters(), admission: newAdmission(), cache: newMessageCache()}
	s.directory, s.activity.wakeRouter = &directory{store: s}, make(chan struct{}, 1)
	s.rates.store = s
	s.feed = &feed{store: s, wake: make(chan struct{}, 1)}
	if err := s.feed.startOver(ctx); err != nil {
		return nil, err
	}
	s.appender = startAppender(s)
	return s, nil
}

// Close fails what the appender still holds.
func (s *Store) Close() { s.appender.stop() }

// Ready returns nil if messages can be stored.
func (s *Store) Ready(ctx context.Context) error {
	if err := s.appender.trouble(); err != nil {
		return pg.Classify(err)
	}
	// Anyone may ask, and the connections are those of the appender and the lease.
	_, err, _ := s.readiness.Do("", func() (any, error) { return nil, s.db.CheckWritable(context.WithoutCancel(ctx)) })
	return err
}
