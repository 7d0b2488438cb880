-- What sources have last done, and those that consume a broker.

-- +goose Up

-- It lies beside the source, whose row each request reads, so that this one's dead versions slow none.
CREATE TABLE hookline.source_activity (
    id          uuid PRIMARY KEY REFERENCES hookline.sources ON DELETE CASCADE,
    accepted_at timestamptz,
    refused_at  timestamptz,
    refusal     jsonb,
    reported_at timestamptz, -- when its consumer last reported, and what
    consumption jsonb
);

CREATE INDEX sources_with_broker ON hookline.sources (number) WHERE settings ? 'broker';

-- Records that are acknowledged at their broker, and are no messages yet. One
-- with a reason is parked until a person acts; one without waits for its tenant's turn.
CREATE TABLE hookline.held_records (
    number     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source     uuid NOT NULL REFERENCES hookline.sources ON DELETE CASCADE,
    created_at timestamptz NOT NULL DEFAULT now(),
    place      text COLLATE "C" NOT NULL,
    tenant     text COLLATE "C" NOT NULL,
    type       text NOT NULL,
    reason     text,
    headers    bytea NOT NULL, -- a JSON list of names and values in turn, in base64
    body       bytea NOT NULL,
    UNIQUE (source, place)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000, vacuum_truncate = false);
CREATE INDEX held_records_waiting ON hookline.held_records (source, tenant, number) WHERE reason IS NULL;
CREATE INDEX held_records_parked ON hookline.held_records (source, number) WHERE reason IS NOT NULL;
CREATE INDEX held_records_of_tenant ON hookline.held_records (tenant);
