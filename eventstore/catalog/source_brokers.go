package catalog

import (
	"context"
	"strings"
	"time"

	"github.com/hookline/hookline/eventstore/internal/pg"
)

const (
	// consumptionLasts outlasts the pause between a consumer's reports, and their way to the database.
	consumptionLasts = 3 * time.Minute
	maxProblemBytes  = 1000

	withBroker = `WHERE settings ? 'broker' ORDER BY number`
)

// Consumption is what a source's consumer has reported. Its JSON is the stored format.
type Consumption struct {
	// Revision is that of the settings which it used.
	Revision Revision `json:"revision"`
	Lag      int64    `json:"lag"`
	Problem  string   `json:"problem,omitempty"`
}

// BrokerSources returns the sources of all tenants that consume a broker.
func (s *Store) BrokerSources(ctx context.Context) ([]*Source, error) {
	return pg.CollectByIndex(ctx, s.db, s.scanSource, selectSources+withBroker)
}

// BrokerActivity is BrokerSources with their activity, and without their secrets. It needs no key.
func (s *Store) BrokerActivity(ctx context.Context) ([]*Source, error) {
	sources, err := pg.CollectByIndex(ctx, s.db, s.scanSource, `SELECT `+sourceFields+`, NULL::bytea FROM hookline.sources `+withBroker)
	if err != nil {
		return nil, err
	}
	return sources, s.AddActivity(ctx, sources...)
}

// NoteConsumption is NoteActivity for a source's consumer.
func (s *Store) NoteConsumption(source *Source, lag int64, trouble error) {
	report := Consumption{Revision: source.Revision(), Lag: lag}
	if trouble != nil { // it may quote a broker
		text := strings.Join(strings.Fields(strings.ReplaceAll(trouble.Error(), "\x00", " ")), " ")
		report.Problem = strings.ToValidUTF8(text[:min(len(text), maxProblemBytes)], "\uFFFD")
	}
	s.NoteActivity(source.ID, SourceActivity{ReportedAt: time.Now().Truncate(time.Microsecond), Consumption: report})
}

// Consumption returns nil unless a consumer has lately reported on the present settings. Call AddActivity first.
func (s *Source) Consumption() *Consumption {
	if s.Activity.Consumption.Revision != s.Revision() || time.Since(s.Activity.ReportedAt) > consumptionLasts {
		return nil
	}
	return &s.Activity.Consumption
}
