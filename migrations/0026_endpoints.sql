-- Endpoints whose certificate expires soon, and those that had another id before an import.

-- +goose NO TRANSACTION
-- +goose Up

ALTER TYPE hookline.event_kind ADD VALUE IF NOT EXISTS 'endpoint.certificate_expiring';

DROP INDEX CONCURRENTLY IF EXISTS hookline.endpoints_by_tls_expiry;
CREATE INDEX CONCURRENTLY endpoints_by_tls_expiry ON hookline.endpoints ((settings #>> '{tls_expiry,at}') COLLATE "C")
    WHERE settings ? 'tls_expiry' AND settings #> '{tls_expiry,announced}' IS NULL AND status <> 'deleted';

DROP INDEX CONCURRENTLY IF EXISTS hookline.endpoints_by_former_id;
CREATE INDEX CONCURRENTLY endpoints_by_former_id ON hookline.endpoints ((settings ->> 'former_id')) WHERE settings ->> 'former_id' IS NOT NULL;
