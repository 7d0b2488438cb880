-- The event log, and what lies beside it because it may have to be erased.

-- +goose Up

-- The two frequent kinds come first: `kind > 'attempt.finished'` selects the rest, called changes.
CREATE TYPE hookline.event_kind AS ENUM (
    'message.published', 'attempt.finished',
    'endpoint.created', 'endpoint.updated', 'endpoint.disabled', 'endpoint.deleted',
    'breaker.opened', 'breaker.closed',
    'replay.requested', 'replay.cancelled',
    'message.erased', 'backlog.expired', 'tenant.deleted'
);

CREATE TYPE hookline.delivery_status AS ENUM ('pending', 'succeeded', 'failed', 'cancelled');

-- Whoever appends locks this row and then draws positions, so positions are in
-- commit order. The row is never updated: an old snapshot held open elsewhere
-- would keep every version alive, and each append would wade through them.
CREATE TABLE hookline.log_head (only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row));
INSERT INTO hookline.log_head DEFAULT VALUES;
CREATE SEQUENCE hookline.positions;

CREATE TABLE hookline.events (
    position    bigint PRIMARY KEY,
    occurred_at timestamptz NOT NULL, -- never decreases along the log
    id          uuid NOT NULL,        -- the message's for the two frequent kinds, else the change's own
    kind        hookline.event_kind NOT NULL,
    version     smallint NOT NULL DEFAULT 1,
    endpoint_id uuid,
    tenant      text COLLATE "C",     -- null on attempts

    -- message.published
    type        text COLLATE "C",
    traceparent text,
    timestamp   timestamptz,
    lane        bigint,

    -- attempt.finished
    cause       bigint,
    message     bigint,
    queued_at   timestamptz,
    started_at  timestamptz,
    due_at      timestamptz,          -- of the next attempt
    duration_us integer,
    result      hookline.delivery_status,
    number      smallint,
    status_code smallint,
    error       text,

    -- A change's fields, or the endpoint's circuit after an attempt that changed it.
    data        jsonb
);
CREATE INDEX events_of_tenant ON hookline.events (tenant, position) WHERE kind = 'message.published';
CREATE INDEX events_of_endpoint ON hookline.events (endpoint_id, position) WHERE endpoint_id IS NOT NULL;
CREATE INDEX changes ON hookline.events (position) WHERE kind > 'attempt.finished';
CREATE INDEX changes_of_endpoint ON hookline.events (endpoint_id, position) WHERE kind > 'attempt.finished';
CREATE UNIQUE INDEX changes_by_id ON hookline.events (id) WHERE kind > 'attempt.finished';

-- The router's decisions, kept as facts so that a rebuild evaluates no filter
-- and no replay again. They are numbered without gaps: inserting the next
-- number is the compare-and-set that moves the router's offset.
CREATE TABLE hookline.verdicts (
    number       bigint PRIMARY KEY,
    through      bigint NOT NULL,     -- every event up to this position is routed
    decided_at   timestamptz NOT NULL DEFAULT now(),

    -- One delivery per index: created or, if `cancels`, cancelled.
    cancels      boolean NOT NULL DEFAULT false,
    endpoint_ids uuid[] NOT NULL DEFAULT '{}',
    causes       bigint[] NOT NULL DEFAULT '{}',
    messages     bigint[] NOT NULL DEFAULT '{}',

    -- Set when the verdict is one step of a task.
    task         bigint,
    progress     bigint,
    skipped      integer,
    done         boolean,
    queued_at    timestamptz,         -- of a replay's deliveries, which may outlive its event
    named        integer NOT NULL DEFAULT 0, -- pending deliveries that a replay named, hastened or not
    hastened     jsonb,               -- [{endpoint_id, cause, message, attempts}]: pending deliveries made due at decided_at

    -- Hints for the nodes that follow the router.
    woken        uuid[] NOT NULL DEFAULT '{}', -- endpoints with news beyond the deliveries above
    fan_out      jsonb                -- {tenant: deliveries per message}
);
ALTER TABLE hookline.verdicts
    ALTER endpoint_ids SET STORAGE EXTERNAL, ALTER causes SET STORAGE EXTERNAL, ALTER messages SET STORAGE EXTERNAL;
INSERT INTO hookline.verdicts (number, through) VALUES (0, 0);

CREATE TABLE hookline.filter_errors (
    endpoint_id uuid PRIMARY KEY,
    count       bigint NOT NULL
);

CREATE TABLE hookline.payloads (
    message_id      uuid PRIMARY KEY,
    position        bigint NOT NULL,
    idempotency_key text,
    ordering_key    text,
    data            bytea             -- null once erased
);
-- +goose StatementBegin
DO $$
BEGIN
    ALTER TABLE hookline.payloads ALTER data SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    NULL; -- a server built without lz4 keeps its slower default
END $$;
-- +goose StatementEnd

CREATE TABLE hookline.responses (
    message  bigint,
    position bigint,                  -- of the attempt
    body     bytea NOT NULL,
    PRIMARY KEY (message, position)
);

-- A key outlives its message when retention is short, so it holds all that a duplicate is told.
CREATE TABLE hookline.idempotency_keys (
    tenant      text COLLATE "C",
    key         text COLLATE "C",
    message_id  uuid NOT NULL,
    timestamp   timestamptz NOT NULL,
    accepted_at timestamptz NOT NULL,
    fingerprint bytea NOT NULL,
    position    bigint NOT NULL,      -- of the message
    PRIMARY KEY (tenant, key)
);
CREATE INDEX idempotency_keys_by_age ON hookline.idempotency_keys (accepted_at);

-- Everything that is encrypted at rest. A row is bound to its id, which is the cipher's context.
CREATE TABLE hookline.sealed (
    id    uuid PRIMARY KEY,
    owner uuid NOT NULL,              -- the endpoint or source
    bytes bytea NOT NULL
);
CREATE INDEX sealed_of_owner ON hookline.sealed (owner);
CREATE INDEX sealed_by_key ON hookline.sealed (substring(bytes FOR 5)); -- the format's version and the key's id

-- The first position at or after a time, by bisection: time needs no index of its own.
-- +goose StatementBegin
CREATE FUNCTION hookline.position_at(moment timestamptz) RETURNS bigint
LANGUAGE plpgsql STABLE STRICT SET enable_seqscan = off SET enable_sort = off SET jit = off AS $$
DECLARE
    low  bigint := coalesce((SELECT position + 1 FROM hookline.retention WHERE occurred_at < moment), 0);
    high bigint := (SELECT coalesce(max(position), 0) + 1 FROM hookline.events);
    middle bigint;
BEGIN
    WHILE low < high LOOP
        middle := (low + high) / 2;
        IF (SELECT occurred_at FROM hookline.events WHERE position >= middle ORDER BY position LIMIT 1) < moment THEN
            low := middle + 1;
        ELSE
            high := middle;
        END IF;
    END LOOP;
    RETURN low;
END $$;
-- +goose StatementEnd
