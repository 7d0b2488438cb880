package service

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/eventstore/catalog"
)

const (
	maxSourcesKnown   = 50_000
	maxUnknownLookups = 1
)

// sourceFinder reads a source for each of its requests. Anyone may make those,
// so ids that it has not found before share one connection to the database.
type sourceFinder struct {
	store   *eventstore.Store
	known   *lru.Cache[engine.SourceID, struct{}]
	lookups *semaphore.Weighted
}

func newSourceFinder(store *eventstore.Store) *sourceFinder {
	known, _ := lru.New[engine.SourceID, struct{}](maxSourcesKnown) // fails only for a size below 1
	return &sourceFinder{store: store, known: known, lookups: semaphore.NewWeighted(maxUnknownLookups)}
}

func (f *sourceFinder) find(ctx context.Context, id engine.SourceID) (*catalog.Source, error) {
	if _, known := f.known.Get(id); !known {
		wait, cancel := context.WithTimeout(ctx, lookupTimeout)
		defer cancel()
		if err := f.lookups.Acquire(wait, 1); err != nil {
			return nil, err
		}
		defer f.lookups.Release(1)
	}
	source, err := f.store.Catalog.Source(ctx, "", id)
	if err == nil && !source.HasBroker() {
		f.known.Add(id, struct{}{})
	}
	return source, err
}
