-- The record of each tenant.

-- +goose Up

ALTER TYPE hookline.event_kind ADD VALUE 'tenant.created';
ALTER TYPE hookline.event_kind ADD VALUE 'tenant.updated';

-- A row is made by a tenant's first use, and goes only with its deletion: it outlives the events that set it.
-- No message updates it.
CREATE TABLE hookline.tenants (
    id          text COLLATE "C" PRIMARY KEY,
    number      bigint GENERATED ALWAYS AS IDENTITY UNIQUE, -- the order of lists
    created_at  timestamptz NOT NULL,
    updated_at  timestamptz NOT NULL,
    version     bigint NOT NULL DEFAULT 0,   -- position of the last change; 0 if it has only been used
    endpoints   integer NOT NULL DEFAULT 0,  -- that are not deleted
    terms       jsonb NOT NULL DEFAULT '{}', -- status, limits and notices, as in that change
    name        text NOT NULL DEFAULT '',    -- this and what follows are not in the log
    metadata    json,
    folded_name text,                        -- as engine.Fold leaves it: what Postgres makes of a letter's case depends on its locale
    external_id text COLLATE "C"
) WITH (fillfactor = 90);
CREATE UNIQUE INDEX tenants_by_external_id ON hookline.tenants (external_id) WHERE external_id IS NOT NULL;

-- The tenants that must have a row, because they have something. It skips through the index of messages.
CREATE VIEW hookline.used_tenants AS
    WITH RECURSIVE publishing AS (
        (SELECT tenant FROM hookline.events WHERE kind = 'message.published' ORDER BY tenant, position LIMIT 1)
        UNION ALL
        SELECT next.* FROM publishing, LATERAL (
            SELECT tenant FROM hookline.events WHERE kind = 'message.published' AND tenant > publishing.tenant
            ORDER BY tenant, position LIMIT 1) next
    ), floors AS (
        SELECT tenant, max(position) AS floor FROM hookline.events WHERE kind = 'tenant.deleted' GROUP BY tenant
    ), uses (tenant, position, used_at, living) AS (
        SELECT p.tenant, first.position, first.occurred_at, false FROM publishing p LEFT JOIN floors USING (tenant), LATERAL (
            SELECT position, occurred_at FROM hookline.events
            WHERE kind = 'message.published' AND tenant = ANY (ARRAY[p.tenant]) AND position > coalesce(floor, 0)
            ORDER BY tenant, position LIMIT 1) first
        UNION ALL
        SELECT tenant, created, created_at, settings ->> 'status' <> 'deleted' FROM hookline.endpoints LEFT JOIN floors USING (tenant)
        WHERE created > coalesce(floor, 0)
        UNION ALL
        SELECT tenant, NULL, created_at, false FROM hookline.tokens WHERE tenant IS NOT NULL
        UNION ALL
        SELECT tenant, NULL, created_at, false FROM hookline.sources)
    SELECT tenant AS id, min(used_at) AS created_at, min(position) AS first, (count(*) FILTER (WHERE living))::integer AS endpoints
    FROM uses WHERE tenant NOT IN (SELECT tenant FROM hookline.deleted_tenants) GROUP BY tenant;

INSERT INTO hookline.tenants (id, created_at, updated_at, endpoints)
SELECT id, created_at, created_at, endpoints FROM hookline.used_tenants ORDER BY created_at, first;
