-- Tables that follow from the log, and the leases that say who may write them.

-- +goose Up

CREATE TABLE hookline.endpoints (
    id          uuid PRIMARY KEY,
    created     bigint NOT NULL,      -- position
    version     bigint NOT NULL,      -- position of the last change
    resumed     bigint NOT NULL,      -- position at which the circuit was last reset
    created_at  timestamptz NOT NULL,
    updated_at  timestamptz NOT NULL,
    details     uuid NOT NULL,        -- in hookline.sealed
    tenant      text COLLATE "C" NOT NULL,
    settings    jsonb NOT NULL,
    circuit     jsonb NOT NULL DEFAULT '{}',
    status      text NOT NULL GENERATED ALWAYS AS (settings ->> 'status') STORED,
    external_id text GENERATED ALWAYS AS (settings ->> 'external_id') STORED
) WITH (fillfactor = 90);
CREATE INDEX endpoints_of_tenant ON hookline.endpoints (tenant, created);
CREATE INDEX endpoints_by_age ON hookline.endpoints (created);
CREATE UNIQUE INDEX endpoints_by_external_id ON hookline.endpoints (tenant, external_id)
    WHERE external_id IS NOT NULL AND status <> 'deleted';

-- Pending deliveries. They move to `finished` when they end, so this table
-- stays as small as the backlog and the history is only ever appended to.
CREATE TABLE hookline.backlog (
    endpoint_id uuid NOT NULL,
    cause       bigint NOT NULL,      -- position of the message, or of the replay
    message     bigint NOT NULL,      -- position of the message
    message_id  uuid NOT NULL,
    lane        bigint NOT NULL,      -- 0 without an ordering key
    queued_at   timestamptz NOT NULL, -- time of the cause
    due_at      timestamptz NOT NULL DEFAULT '-infinity', -- -infinity until the first attempt
    attempts    bigint[] NOT NULL DEFAULT '{}',           -- positions of its attempt events
    PRIMARY KEY (message, endpoint_id, cause)
) WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_threshold = 10000,
        autovacuum_vacuum_cost_delay = 1, vacuum_truncate = false, vacuum_index_cleanup = on);
CREATE INDEX backlog_in_order ON hookline.backlog (endpoint_id, cause, message);
-- The predicate is always true. It keeps queries that do not mention due_at off this index.
CREATE INDEX backlog_by_due ON hookline.backlog (endpoint_id, due_at, cause, message) WHERE due_at IS NOT NULL;
CREATE INDEX backlog_by_lane ON hookline.backlog (endpoint_id, lane, cause, message) WHERE lane <> 0;

CREATE TABLE hookline.finished (
    endpoint_id uuid NOT NULL,
    cause       bigint NOT NULL,
    message     bigint NOT NULL,
    status      hookline.delivery_status NOT NULL,
    attempts    bigint[] NOT NULL,
    PRIMARY KEY (message, endpoint_id, cause)
);
CREATE INDEX finished_in_order ON hookline.finished (endpoint_id, cause, message);
CREATE INDEX finished_unsuccessful ON hookline.finished (endpoint_id, status, cause, message) WHERE status <> 'succeeded';

CREATE VIEW hookline.deliveries AS
    SELECT endpoint_id, cause, message, 'pending'::hookline.delivery_status AS status, attempts, lane, due_at
    FROM hookline.backlog
    UNION ALL
    SELECT endpoint_id, cause, message, status, attempts, NULL, NULL FROM hookline.finished;

-- Events whose consequences are too large for one statement. The router works
-- them off in bounded steps: a replay creates deliveries, the rest cancel them.
CREATE TABLE hookline.tasks (
    position    bigint PRIMARY KEY,
    kind        hookline.event_kind NOT NULL,
    endpoint_id uuid,
    -- What is cancelled: the endpoint's deliveries with causes in this range, or those of one message.
    first_cause bigint,
    last_cause  bigint,
    message     bigint,
    progress    bigint NOT NULL DEFAULT 0, -- the last message that a replay has looked at
    queued      bigint NOT NULL DEFAULT 0,
    skipped     bigint NOT NULL DEFAULT 0,
    done        boolean NOT NULL DEFAULT false
);
CREATE INDEX tasks_open ON hookline.tasks (endpoint_id, position) WHERE NOT done;
CREATE INDEX tasks_cancelling ON hookline.tasks (endpoint_id, first_cause) WHERE first_cause IS NOT NULL;

CREATE TABLE hookline.nodes (
    id         uuid PRIMARY KEY,
    beat       bigint NOT NULL,       -- rises with each heartbeat, so that a delayed one is ignored
    expires_at timestamptz NOT NULL,
    delivers   boolean NOT NULL,
    address    text NOT NULL,         -- empty outside a cluster
    member     uuid NOT NULL DEFAULT gen_random_uuid() -- new when an evicted node returns
);

-- Rows 0 to 15 are the partitions of endpoints; row 16 is the router.
CREATE TABLE hookline.leases (
    partition smallint PRIMARY KEY,
    node_id   uuid REFERENCES hookline.nodes ON DELETE SET NULL,
    epoch     bigint NOT NULL DEFAULT 0
);
INSERT INTO hookline.leases (partition) SELECT generate_series(0, 16);

-- Renews a node, evicts expired ones, gives up the leases that the node no
-- longer holds and claims the free ones that it wants. Returns the epoch of
-- each lease, null where it is not this node's, and the other live nodes.
-- +goose StatementBegin
CREATE FUNCTION hookline.heartbeat(
    p_id uuid, p_beat bigint, p_ttl interval, p_delivers boolean, p_address text, p_held smallint[], p_wanted smallint[],
    OUT epochs bigint[], OUT peers jsonb)
LANGUAGE plpgsql SET lock_timeout = '2s' SET jit = off AS $$
DECLARE
    expired uuid;
BEGIN
    INSERT INTO hookline.nodes AS n VALUES (p_id, p_beat, clock_timestamp() + p_ttl, p_delivers, p_address)
    ON CONFLICT (id) DO UPDATE
        SET beat = excluded.beat, expires_at = excluded.expires_at, delivers = excluded.delivers, address = excluded.address
        WHERE n.beat < excluded.beat;
    IF NOT FOUND THEN
        RAISE 'heartbeat % was overtaken', p_beat;
    END IF;

    FOR expired IN SELECT id FROM hookline.nodes WHERE id <> p_id AND expires_at < clock_timestamp() LOOP
        -- A frozen node may have stopped in the middle of a statement, holding locks.
        PERFORM pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE application_name = 'hookline ' || expired AND usename = current_user AND state <> 'idle';
        DELETE FROM hookline.nodes WHERE id IN (
            SELECT id FROM hookline.nodes WHERE id = expired AND expires_at < clock_timestamp() FOR UPDATE SKIP LOCKED);
    END LOOP;

    UPDATE hookline.leases SET node_id = NULL WHERE node_id = p_id AND partition <> ALL (p_held);
    IF EXISTS (SELECT FROM hookline.leases WHERE node_id IS NULL AND partition = ANY (p_wanted)) THEN
        -- Appends check epochs under this lock, so the new owner sees all that the old one wrote.
        PERFORM FROM hookline.log_head FOR UPDATE;
        UPDATE hookline.leases SET node_id = p_id, epoch = epoch + 1 WHERE node_id IS NULL AND partition = ANY (p_wanted);
    END IF;

    SELECT array_agg(CASE WHEN node_id = p_id THEN epoch END ORDER BY partition) INTO epochs FROM hookline.leases;
    SELECT coalesce(jsonb_agg(jsonb_build_object('id', id, 'member', member, 'delivers', delivers, 'address', address,
        'holds', ARRAY(SELECT partition FROM hookline.leases WHERE node_id = nodes.id)) ORDER BY id), '[]')
    INTO peers FROM hookline.nodes WHERE id <> p_id;
END $$;
-- +goose StatementEnd
