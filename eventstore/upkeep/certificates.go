package upkeep

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/eventstore/journal"
)

const certificatesAtOnce = 100

// selectUnannounced reads the start of endpoints_by_tls_expiry, which an endpoint leaves when its expiry is announced.
const selectUnannounced = `
	SELECT id, tenant, version, settings, coalesce(hookline.terms_of(tenant), '{}') FROM hookline.endpoints
	WHERE settings ? 'tls_expiry' AND settings #> '{tls_expiry,announced}' IS NULL AND status <> 'deleted'
	ORDER BY (settings #>> '{tls_expiry,at}') COLLATE "C" LIMIT $1`

// AnnounceCertificates announces the certificates that expire soon, and returns when the next is due: never, if that is zero.
// The event that announces one also marks it in the endpoint's settings, for their version only, so no other node or start repeats it.
func (s *Store) AnnounceCertificates(ctx context.Context) (next time.Time, err error) {
	soonest, err := pg.CollectByIndex(ctx, s.db, func(row pgx.CollectableRow) (e engine.Endpoint, err error) {
		err = row.Scan(&e.ID, &e.Tenant, &e.Version, &e.Settings, &e.Terms)
		e.Terms = s.db.Tenants.InForce(e.Tenant, e.Terms)
		return e, err
	}, selectUnannounced, certificatesAtOnce)
	if err != nil || len(soonest) == 0 {
		return time.Time{}, err
	}
	for _, e := range soonest {
		if s.db.Clock.Now().Before(e.TLSExpiry.At.Add(-engine.ExpiryWarning)) {
			break
		}
		e.TLSExpiry.Announced = true
		err := s.journal.Append(ctx, journal.SettingsChange(engine.EventCertificateExpiring, s.described(ctx, e)))
		if err != nil && !journal.ChangedMeanwhile(err) && !errors.Is(err, engine.ErrOverloaded) {
			return time.Time{}, err
		}
	}
	// If that one was due, there is another look: for those that were refused, and those beyond the limit.
	return soonest[0].TLSExpiry.At.Add(-engine.ExpiryWarning), nil
}
