package catalog

import (
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// Store is safe for concurrent use.
type Store struct {
	db       *pg.DB
	activity unsavedActivity
}

// New returns the catalog of a database.
func New(db *pg.DB) *Store { return &Store{db: db} }
