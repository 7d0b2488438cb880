package dispatch

import (
	"time"

	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/eventstore/nodes"
)

// Store is safe for concurrent use.
type Store struct {
	db      *pg.DB
	nodes   *nodes.Store
	journal *journal.Store
	// actorTimeout bounds the read of a window, once it has its turn.
	actorTimeout time.Duration
}

// New returns the dispatch of a database.
func New(db *pg.DB, self *nodes.Store, log *journal.Store) *Store {
	return &Store{db: db, nodes: self, journal: log, actorTimeout: pg.StatementTimeout}
}
