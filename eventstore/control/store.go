package control

import (
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/dispatch"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/eventstore/upkeep"
)

// Store is safe for concurrent use.
type Store struct {
	db       *pg.DB
	catalog  *catalog.Store
	journal  *journal.Store
	dispatch *dispatch.Store
	query    *query.Store
	upkeep   *upkeep.Store
	// jobOpened is nudged when this process gives a replay job something to do.
	jobOpened chan struct{}
}

// New returns the control of a database.
func New(db *pg.DB, records *catalog.Store, log *journal.Store, router *dispatch.Store, reader *query.Store, retention *upkeep.Store) *Store {
	return &Store{db: db, catalog: records, journal: log, dispatch: router, query: reader, upkeep: retention, jobOpened: make(chan struct{}, 1)}
}
