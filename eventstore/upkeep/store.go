package upkeep

import (
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/eventstore/nodes"
)

// Store is safe for concurrent use.
type Store struct {
	db      *pg.DB
	nodes   *nodes.Store
	journal *journal.Store
	// removes says that this process applies retention.
	removes bool
}

// New returns one that removes nothing until Retain.
func New(db *pg.DB, self *nodes.Store, log *journal.Store) *Store {
	return &Store{db: db, nodes: self, journal: log}
}
