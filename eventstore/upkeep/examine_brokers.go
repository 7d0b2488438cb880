package upkeep

import (
	"context"

	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// BrokerSource says how a source fares with its broker.
type BrokerSource struct {
	NamedSource
	// Reported says that a consumer has lately tried its present settings.
	Paused, Reported bool
	Problem          string
	Parked           int64
}

func examineBrokers(ctx context.Context, db *pg.DB) ([]BrokerSource, error) {
	sources, err := catalog.New(db).BrokerActivity(ctx)
	examined := make([]BrokerSource, len(sources))
	for i, s := range sources {
		examined[i] = BrokerSource{NamedSource: NamedSource{s.Tenant, s.ID, s.Name}, Paused: s.Broker.Paused, Parked: s.Held.Parked}
		if report := s.Consumption(); report != nil {
			examined[i].Reported, examined[i].Problem = true, report.Problem
		}
	}
	return examined, err
}
