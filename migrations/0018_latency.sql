-- Whose time a delivery's latency was. Each statement commits by itself.

-- +goose NO TRANSACTION
-- +goose Up

-- On an attempt: its delivery's latency so far, in microseconds. Attempts now have their message's `type` too.
-- Without hookline_us it has no split. Otherwise null is zero, and the receiver's part is earlier_us + duration_us.
ALTER TABLE hookline.events
    ADD COLUMN IF NOT EXISTS hookline_us bigint, ADD COLUMN IF NOT EXISTS queue_us bigint,
    ADD COLUMN IF NOT EXISTS held_us bigint, ADD COLUMN IF NOT EXISTS earlier_us bigint;

-- Statistics by type count the events after this position: the stored rows did not tell types apart until then.
ALTER TABLE hookline.stats_offset ADD COLUMN IF NOT EXISTS typed_after bigint NOT NULL DEFAULT 0;

-- The rows of tenants, and those of types: see type_key.
DROP INDEX CONCURRENTLY IF EXISTS hookline.stats_of_tenants;
CREATE INDEX CONCURRENTLY stats_of_tenants ON hookline.stats (minutes, start)
    WHERE endpoint_id = '00000000-0000-0000-0000-000000000000' AND tenant <> '';
DROP INDEX CONCURRENTLY IF EXISTS hookline.stats_of_types;
CREATE INDEX CONCURRENTLY stats_of_types ON hookline.stats (minutes, tenant, start)
    WHERE endpoint_id >= 'ffff0000-0000-0000-0000-000000000000';

-- The backlog as it was counted, for the scopes of hookline.stats. A minute has a row only if the count changed in it.
-- These are observations, and do not follow from the log.
CREATE TABLE IF NOT EXISTS hookline.backlog_samples (
    tenant      text COLLATE "C",
    endpoint_id uuid,
    start       timestamptz,
    peak        bigint NOT NULL,
    pending     bigint NOT NULL,  -- at the last count
    open        boolean NOT NULL, -- the latest row of a scope that has a backlog, or of all tenants
    PRIMARY KEY (tenant, endpoint_id, start)
);
CREATE INDEX IF NOT EXISTS backlog_samples_by_age ON hookline.backlog_samples (open, start);

-- Each start of a version other than the one that started before.
CREATE TABLE IF NOT EXISTS hookline.versions (
    started_at timestamptz PRIMARY KEY,
    version    text NOT NULL
);
