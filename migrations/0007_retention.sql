-- Removal: by age, and with a tenant. Each function is one bounded step, and
-- leaves the projections equal to the fold of the facts that remain.
--
-- A message is removed with all its deliveries or not at all, and the fold
-- ignores whatever is said about a message that is gone.
--
-- Retention passes over each event and each verdict once. It leaves behind a
-- message that has a pending delivery. That delivery will end with an attempt
-- or a verdict, and passing over those brings retention back to the message.

-- +goose Up

CREATE TABLE hookline.retention (
    only_row     boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    position     bigint NOT NULL DEFAULT 0,                -- the last event passed
    occurred_at  timestamptz NOT NULL DEFAULT '-infinity', -- and its time
    verdict      bigint NOT NULL DEFAULT 0,                -- the last verdict passed
    keys_through timestamptz NOT NULL DEFAULT '-infinity'  -- spares a walk over index entries that await vacuum
);
INSERT INTO hookline.retention DEFAULT VALUES;

CREATE INDEX endpoints_disabled ON hookline.endpoints (id) WHERE status = 'disabled';
CREATE INDEX changes_of_tenant ON hookline.events (tenant, position) WHERE kind > 'attempt.finished' AND endpoint_id IS NULL;
CREATE INDEX tenant_deletions ON hookline.events (tenant, position) WHERE kind = 'tenant.deleted';

-- Space is reused sooner than by default, and vacuum never takes the exclusive lock that truncating needs.
ALTER TABLE hookline.events SET (autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false);
ALTER TABLE hookline.payloads SET (autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false);
ALTER TABLE hookline.responses SET (autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false);
ALTER TABLE hookline.finished SET (autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false);
ALTER TABLE hookline.verdicts SET (autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false);
ALTER TABLE hookline.idempotency_keys SET (autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false);

-- The position of a tenant's last deletion, or 0. What lies below it is on its way out, and must not show.
-- +goose StatementBegin
CREATE FUNCTION hookline.tenant_floor(p_tenant text) RETURNS bigint
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    RETURN coalesce((SELECT position FROM hookline.events WHERE kind = 'tenant.deleted' AND tenant = p_tenant COLLATE "C"
                     ORDER BY position DESC LIMIT 1), 0);
END $$;
-- +goose StatementEnd

-- Makes removals take turns, with each other and with the steps of replays. From
-- then on a step gives way before Postgres could end a deadlock at the appender's cost.
-- +goose StatementBegin
CREATE FUNCTION hookline.begin_removal() RETURNS hookline.retention LANGUAGE plpgsql AS $$
DECLARE
    passed hookline.retention;
BEGIN
    PERFORM set_config('lock_timeout', '5s', true);
    PERFORM FROM hookline.stats_offset FOR UPDATE; -- deleting events will need it
    SELECT * INTO passed FROM hookline.retention FOR UPDATE;
    PERFORM set_config('lock_timeout', '250ms', true);
    RETURN passed;
END $$;
-- +goose StatementEnd

-- Removes those of the candidates that have no pending delivery, until the budget
-- of rows is spent, and returns how many candidates it has dealt with. Their
-- attempts beyond p_passed stay, as the history of their endpoints.
-- +goose StatementBegin
CREATE FUNCTION hookline.remove_messages(p_candidates bigint[], p_passed bigint, p_budget integer) RETURNS integer
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    dealt     integer := cardinality(p_candidates);
    candidate record;
    messages  bigint[] := '{}';
    ids       uuid[] := '{}';
    passed    bigint[];
BEGIN
    FOR candidate IN
        SELECT c.index, c.message, m.id,
               1 + (SELECT count(*) FROM hookline.finished WHERE message = c.message)
                 + coalesce((SELECT pg_column_size(data) / 2000 FROM hookline.payloads WHERE message_id = m.id), 0) AS rows
        FROM unnest(p_candidates) WITH ORDINALITY AS c (message, index),
             LATERAL (SELECT id FROM hookline.events WHERE position = c.message LIMIT 1) m
        WHERE c.message IS NOT NULL AND (SELECT true FROM hookline.backlog WHERE message = c.message LIMIT 1) IS NULL
    LOOP
        messages := messages || candidate.message;
        ids := ids || candidate.id;
        p_budget := p_budget - candidate.rows;
        IF p_budget <= 0 THEN
            dealt := candidate.index;
            EXIT;
        END IF;
    END LOOP;
    IF cardinality(messages) > 0 THEN
        -- Deliveries go first: without its delivery a late attempt is refused, and stores no response.
        WITH removed AS (DELETE FROM hookline.finished WHERE message = ANY (messages) RETURNING attempts)
        SELECT array_agg(attempt) INTO passed FROM removed, unnest(attempts) AS attempt WHERE attempt <= p_passed;
        DELETE FROM hookline.payloads WHERE message_id = ANY (ids);
        DELETE FROM hookline.responses WHERE message = ANY (messages);
        DELETE FROM hookline.carried_facts WHERE message = ANY (messages);
        DELETE FROM hookline.events WHERE position = ANY (messages || passed);
    END IF;
    RETURN dealt;
END $$;
-- +goose StatementEnd

-- Folds endpoints into their snapshots up to a position, and removes the secrets of the versions left behind.
-- +goose StatementBegin
CREATE FUNCTION hookline.snapshot_endpoints(p_ids uuid[], p_through bigint) RETURNS void
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    state    hookline.endpoint_snapshots;
    previous hookline.endpoint_snapshots;
BEGIN
    FOR state IN SELECT e.* FROM unnest(p_ids) AS wanted (id), hookline.fold_endpoint(wanted.id, p_through) e LOOP
        DELETE FROM hookline.endpoint_snapshots WHERE id = state.id RETURNING * INTO previous;
        state.last_success := coalesce((
            SELECT started_at + duration_us * interval '1 microsecond' FROM hookline.events
            WHERE endpoint_id = state.id AND position > (SELECT position FROM hookline.retention) AND position <= p_through
              AND result = 'succeeded'
            ORDER BY position DESC LIMIT 1), previous.last_success);
        INSERT INTO hookline.endpoint_snapshots SELECT state.*;
        CONTINUE WHEN state.version = previous.version;
        IF state.settings ->> 'status' = 'deleted' THEN
            DELETE FROM hookline.sealed WHERE owner = state.id;
        ELSE
            DELETE FROM hookline.sealed WHERE id <> state.details AND id = ANY (previous.details || ARRAY(
                SELECT (data ->> 'details')::uuid FROM hookline.events
                WHERE kind > 'attempt.finished' AND endpoint_id = state.id
                  AND position > coalesce(previous.through, 0) AND position <= p_through));
        END IF;
    END LOOP;
END $$;
-- +goose StatementEnd

-- Passes over the next events that are older than p_age, and returns whether there
-- may be more. It stops at an event that is not routed, and at an unfinished task.
-- +goose StatementBegin
CREATE FUNCTION hookline.sweep_events(p_age interval, p_budget integer) RETURNS boolean
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    routed     bigint := (SELECT through FROM hookline.verdicts ORDER BY number DESC LIMIT 1);
    v_after    bigint := (SELECT position FROM hookline.retention);
    event      record;
    positions  bigint[] := '{}';
    times      timestamptz[] := '{}';
    candidates bigint[] := '{}';
    v_through  bigint;
    dealt      integer;
BEGIN
    FOR event IN
        SELECT position, kind, occurred_at, message, result FROM hookline.events WHERE position > v_after ORDER BY position LIMIT p_budget
    LOOP
        EXIT WHEN event.occurred_at >= now() - p_age OR (event.position > routed AND event.kind <> 'attempt.finished');
        IF event.kind > 'attempt.finished' THEN
            EXIT WHEN (SELECT NOT done FROM hookline.tasks WHERE position = event.position);
        END IF;
        positions := positions || event.position;
        times := times || event.occurred_at;
        candidates := candidates || CASE WHEN event.kind = 'message.published' THEN event.position
                                         WHEN event.result <> 'pending' AND event.message <= v_after THEN event.message END;
    END LOOP;
    IF cardinality(positions) = 0 THEN
        RETURN false;
    ELSIF (hookline.begin_removal()).position <> v_after THEN
        RETURN true; -- another process took this stretch
    END IF;

    dealt := hookline.remove_messages(candidates, v_after, p_budget);
    v_through := positions[dealt];
    -- A plain success changes nothing, and is remembered only if it is the last that was heard of its endpoint.
    PERFORM hookline.snapshot_endpoints(ARRAY(
        SELECT endpoint_id FROM hookline.events e WHERE position > v_after AND position <= v_through GROUP BY endpoint_id
        HAVING endpoint_id IS NOT NULL AND (bool_or(data IS NOT NULL) OR (
            SELECT true FROM hookline.events WHERE endpoint_id BETWEEN e.endpoint_id AND e.endpoint_id AND position > v_through
              AND result IS NOT NULL ORDER BY endpoint_id, position LIMIT 1) IS NULL)), v_through);
    DELETE FROM hookline.tasks WHERE position > v_after AND position <= v_through;
    DELETE FROM hookline.events e WHERE position > v_after AND position <= v_through AND kind <> 'message.published'
        AND (SELECT true FROM hookline.events WHERE position = e.message) IS NULL;
    UPDATE hookline.retention SET position = v_through, occurred_at = times[dealt];
    RETURN dealt < cardinality(positions) OR dealt = p_budget;
END $$;
-- +goose StatementEnd

-- Passes over the next verdicts that are older than p_age and speak only of events
-- that were passed, and returns whether there may be more. The last one is the
-- router's offset, and stays.
-- +goose StatementBegin
CREATE FUNCTION hookline.sweep_verdicts(p_age interval, p_budget integer) RETURNS boolean
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    passed    hookline.retention := (SELECT r FROM hookline.retention r);
    verdict   record;
    v_through bigint := passed.verdict;
    room      integer := p_budget;
BEGIN
    FOR verdict IN
        SELECT number, through, decided_at, cancels, messages FROM hookline.verdicts WHERE number > passed.verdict ORDER BY number LIMIT p_budget
    LOOP
        EXIT WHEN room <= 0 OR verdict.decided_at >= now() - p_age OR verdict.through > passed.position;
        IF v_through = passed.verdict THEN
            IF hookline.begin_removal() <> passed THEN
                RETURN true;
            END IF;
        END IF;
        room := room - 1 - cardinality(verdict.messages);
        IF verdict.cancels AND cardinality(verdict.messages) > 0 THEN
            room := 0;
            EXIT WHEN hookline.remove_messages(verdict.messages, passed.position, p_budget) < cardinality(verdict.messages);
        END IF;
        v_through := verdict.number;
    END LOOP;
    IF v_through > passed.verdict THEN
        INSERT INTO hookline.carried_facts
        SELECT message, endpoint_id, cause, fact, moment, attempts FROM hookline.verdict_facts f
        WHERE number > passed.verdict AND number <= v_through AND (SELECT true FROM hookline.events WHERE position = f.message);
        DELETE FROM hookline.verdicts WHERE number BETWEEN passed.verdict AND v_through
            AND number < (SELECT number FROM hookline.verdicts ORDER BY number DESC LIMIT 1);
        UPDATE hookline.retention SET verdict = v_through;
    END IF;
    RETURN room <= 0;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION hookline.sweep_keys(p_age interval, p_budget integer) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '250ms'
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    v_since timestamptz := (SELECT keys_through FROM hookline.retention);
    removed integer;
    newest  timestamptz;
BEGIN
    WITH old AS (
        DELETE FROM hookline.idempotency_keys WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM hookline.idempotency_keys WHERE accepted_at >= v_since AND accepted_at < now() - p_age
            ORDER BY accepted_at LIMIT p_budget))
        RETURNING accepted_at)
    SELECT count(*), max(accepted_at) INTO removed, newest FROM old;
    UPDATE hookline.retention SET keys_through = newest WHERE removed > 0;
    RETURN removed = p_budget;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION hookline.remove_endpoints(p_ids uuid[]) RETURNS void LANGUAGE sql AS $$
    DELETE FROM hookline.endpoints WHERE id = ANY (p_ids);
    DELETE FROM hookline.endpoint_snapshots WHERE id = ANY (p_ids);
    DELETE FROM hookline.filter_errors WHERE endpoint_id = ANY (p_ids);
    DELETE FROM hookline.sealed WHERE owner = ANY (p_ids);
$$;
-- +goose StatementEnd

-- Removes deleted endpoints that nothing mentions any more, and returns whether there may be more.
-- +goose StatementBegin
CREATE FUNCTION hookline.sweep_endpoints(p_limit integer) RETURNS boolean
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    forgotten uuid[] := ARRAY(
        SELECT id FROM hookline.endpoint_snapshots s WHERE settings ->> 'status' = 'deleted'
          AND (SELECT true FROM hookline.finished WHERE endpoint_id = s.id ORDER BY cause LIMIT 1) IS NULL
          AND (SELECT true FROM hookline.events WHERE endpoint_id = s.id ORDER BY position LIMIT 1) IS NULL
        LIMIT p_limit);
BEGIN
    IF cardinality(forgotten) > 0 THEN
        PERFORM hookline.begin_removal();
        PERFORM hookline.remove_endpoints(forgotten);
    END IF;
    RETURN cardinality(forgotten) = p_limit;
END $$;
-- +goose StatementEnd

-- One step of removing what a tenant had before its deletion at p_task. Its
-- endpoints are deleted and their deliveries cancelled by then. The two cursors
-- only save work: starting again from their zero values is safe.
-- +goose StatementBegin
CREATE FUNCTION hookline.purge_tenant(p_task bigint, p_budget integer, INOUT last_message bigint, INOUT last_key text, OUT done boolean)
LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off AS $$
DECLARE
    passed    bigint := (hookline.begin_removal()).position;
    v_tenant  text COLLATE "C" := (SELECT tenant FROM hookline.events WHERE position = p_task);
    positions bigint[];
    keys      text[];
    emptied   uuid[] := '{}';
    endpoint  uuid;
BEGIN
    done := false;
    positions := ARRAY(
        SELECT position FROM hookline.events
        WHERE kind = 'message.published' AND tenant = ANY (ARRAY[v_tenant]) AND position > last_message AND position < p_task
        ORDER BY tenant, position LIMIT p_budget);
    IF cardinality(positions) > 0 THEN
        last_message := positions[hookline.remove_messages(positions, passed, p_budget)];
        RETURN;
    END IF;

    keys := ARRAY(SELECT key FROM hookline.idempotency_keys WHERE tenant = v_tenant AND key > last_key ORDER BY key LIMIT p_budget);
    IF cardinality(keys) > 0 THEN
        DELETE FROM hookline.idempotency_keys WHERE tenant = v_tenant AND key = ANY (keys) AND position < p_task;
        last_key := keys[cardinality(keys)];
        RETURN;
    END IF;

    FOR endpoint IN SELECT id FROM hookline.endpoints WHERE tenant = v_tenant AND created < p_task ORDER BY created LIMIT p_budget / 20 LOOP
        -- With its final state in a snapshot, its events can go in any number of steps.
        INSERT INTO hookline.endpoint_snapshots
        SELECT * FROM hookline.fold_endpoint(endpoint, 9223372036854775807)
        ON CONFLICT (id) DO UPDATE SET
            through = excluded.through, version = excluded.version, resumed = excluded.resumed, updated_at = excluded.updated_at,
            details = excluded.details, settings = excluded.settings, circuit = excluded.circuit;
        positions := positions || ARRAY(
            SELECT position FROM hookline.events WHERE endpoint_id BETWEEN endpoint AND endpoint
            ORDER BY endpoint_id, position LIMIT p_budget - cardinality(positions));
        EXIT WHEN cardinality(positions) = p_budget;
        emptied := emptied || endpoint;
    END LOOP;
    positions := positions || ARRAY(
        SELECT position FROM hookline.events
        WHERE kind > 'attempt.finished' AND endpoint_id IS NULL AND tenant = ANY (ARRAY[v_tenant]) AND position < p_task
        ORDER BY tenant, position LIMIT p_budget - cardinality(positions));
    DELETE FROM hookline.tasks WHERE position = ANY (positions);
    DELETE FROM hookline.events WHERE position = ANY (positions);
    PERFORM hookline.remove_endpoints(emptied);
    done := cardinality(positions) = 0 AND cardinality(emptied) = 0;
END $$;
-- +goose StatementEnd
