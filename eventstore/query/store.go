package query

import (
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/eventstore/upkeep"
)

// Store is safe for concurrent use.
type Store struct {
	db      *pg.DB
	journal *journal.Store
	upkeep  *upkeep.Store
}

// New returns the reader of a database.
func New(db *pg.DB, log *journal.Store, retention *upkeep.Store) *Store {
	return &Store{db: db, journal: log, upkeep: retention}
}
