package pg

import (
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
)

// SelectEndpoints reads what ScanEndpoint takes. The table is called e.
const SelectEndpoints = `
	SELECT e.id, e.tenant, e.version, e.resumed, e.created_at, e.updated_at, e.settings, hookline.circuit_of(e),
	       e.details, (SELECT bytes FROM hookline.sealed WHERE id = e.details), coalesce(hookline.terms_of(e.tenant), '{}')
	FROM hookline.endpoints e `

// ScanEndpoint reads an endpoint, and opens its details.
func (db *DB) ScanEndpoint(row pgx.CollectableRow) (*engine.Endpoint, error) {
	var (
		e      engine.Endpoint
		sealed SealedRow
	)
	if err := row.Scan(&e.ID, &e.Tenant, &e.Version, &e.Resumed, &e.CreatedAt, &e.UpdatedAt, &e.Settings, &e.Circuit,
		&sealed.ID, &sealed.Bytes, &e.Terms); err != nil {
		return nil, err
	}
	e.Terms = db.Tenants.InForce(e.Tenant, e.Terms)
	return &e, db.OpenDetails(sealed, &e)
}

// OpenDetails leaves the details empty where they have been removed, with their tenant or by age.
func (db *DB) OpenDetails(sealed SealedRow, e *engine.Endpoint) error {
	if sealed.Bytes == nil {
		return nil
	}
	plaintext, err := db.Sealer.Open(sealed.Bytes, sealed.ID[:])
	if err != nil {
		return fmt.Errorf("%w of endpoint %s: %w", ErrSealed, e.ID, err)
	}
	return json.Unmarshal(plaintext, &e.Details)
}
