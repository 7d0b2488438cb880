-- Deliveries on whose message the filter failed, and the period of retention.
-- Each statement commits by itself, so that none holds one busy table while it waits for another.

-- +goose NO TRANSACTION
-- +goose Up

ALTER TABLE hookline.backlog ADD COLUMN IF NOT EXISTS undecided boolean NOT NULL DEFAULT false;

-- One for each of the verdict's deliveries, or null if none is undecided.
ALTER TABLE hookline.verdicts ADD COLUMN IF NOT EXISTS undecided boolean[];

ALTER TYPE hookline.delivery_fact ADD VALUE IF NOT EXISTS 'undecided';

CREATE OR REPLACE VIEW hookline.verdict_facts AS
    SELECT v.number, f.* FROM hookline.verdicts v, LATERAL (
        SELECT message, endpoint_id, cause, (CASE WHEN v.cancels THEN 'cancelled' ELSE 'created' END)::hookline.delivery_fact AS fact,
               v.queued_at AS moment, 0 AS attempts
        FROM unnest(v.messages, v.endpoint_ids, v.causes) AS d (message, endpoint_id, cause)
        UNION ALL
        SELECT message, endpoint_id, cause, 'undecided', NULL, 0
        FROM unnest(v.messages, v.endpoint_ids, v.causes, v.undecided) AS u (message, endpoint_id, cause, undecided)
        WHERE v.undecided IS NOT NULL AND u.undecided
        UNION ALL
        SELECT message, endpoint_id, cause, 'hastened', coalesce(h.due_at, v.decided_at), attempts
        FROM jsonb_to_recordset(v.hastened) AS h (message bigint, endpoint_id uuid, cause bigint, attempts integer, due_at timestamptz)) f;

-- Zero keeps everything. Null until a server that delivers has started.
ALTER TABLE hookline.retention ADD COLUMN IF NOT EXISTS period interval;

-- Retention rewrites these rows every second, and an old snapshot keeps each version. Here the newest comes first.
CREATE INDEX IF NOT EXISTS retention_by_position ON hookline.retention (position);
CREATE INDEX IF NOT EXISTS snapshots_by_position ON hookline.endpoint_snapshots (id, through);

-- The positions at which the log's time falls, because the clock had been ahead. Between them it never does.
CREATE TABLE IF NOT EXISTS hookline.setbacks (
    position bigint PRIMARY KEY,
    set_from timestamptz NOT NULL,
    set_to   timestamptz NOT NULL
);

-- It has no key. Under a publication, Postgres deletes only from a table that has a replica identity.
ALTER TABLE hookline.carried_facts REPLICA IDENTITY FULL;
