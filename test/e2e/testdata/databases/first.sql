--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: hookline; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA hookline;


--
-- Name: delivery_fact; Type: TYPE; Schema: hookline; Owner: -
--

CREATE TYPE hookline.delivery_fact AS ENUM (
    'created',
    'attempted',
    'hastened',
    'cancelled'
);


--
-- Name: delivery_status; Type: TYPE; Schema: hookline; Owner: -
--

CREATE TYPE hookline.delivery_status AS ENUM (
    'pending',
    'succeeded',
    'failed',
    'cancelled'
);


--
-- Name: event_kind; Type: TYPE; Schema: hookline; Owner: -
--

CREATE TYPE hookline.event_kind AS ENUM (
    'message.published',
    'attempt.finished',
    'endpoint.created',
    'endpoint.updated',
    'endpoint.disabled',
    'endpoint.deleted',
    'breaker.opened',
    'breaker.closed',
    'replay.requested',
    'replay.cancelled',
    'message.erased',
    'backlog.expired',
    'tenant.deleted'
);


--
-- Name: append(smallint[], bigint[], uuid[], bigint[], bigint[], uuid[], smallint[], timestamp with time zone[], timestamp with time zone[], integer[], smallint[], text[], bytea[], text[], timestamp with time zone[], text[], bigint[], jsonb, integer[], uuid[], text[], text[], timestamp with time zone[], bigint[], text[], text[], bytea[], text[], bytea[], boolean, boolean); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.append(a_partition smallint[], a_epoch bigint[], a_endpoint uuid[], a_cause bigint[], a_message bigint[], a_message_id uuid[], a_number smallint[], a_queued_at timestamp with time zone[], a_started_at timestamp with time zone[], a_duration_us integer[], a_status_code smallint[], a_error text[], a_response bytea[], a_result text[], a_due_at timestamp with time zone[], a_circuit text[], a_resumed bigint[], changes jsonb, m_step integer[], m_id uuid[], m_tenant text[], m_type text[], m_timestamp timestamp with time zone[], m_lane bigint[], m_traceparent text[], m_key text[], m_fingerprint bytea[], m_ordering_key text[], m_data bytea[], check_keys boolean, check_ids boolean, OUT base bigint, OUT appended_at timestamp with time zone, OUT refused integer[], OUT reasons text[], OUT known integer[]) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET lock_timeout TO '5s'
    AS $$
DECLARE
    attempt_count integer := coalesce(cardinality(a_endpoint), 0);
    message_count integer := coalesce(cardinality(m_id), 0);
    message_base  bigint;
    epochs        bigint[];
    ended_rows    tid[];
    settled       integer[];
    conflicts     integer[];
    stale_keys    tid[];
    n             integer;
    change        jsonb;
    reason        text;
BEGIN
    refused := '{}';
    reasons := '{}';
    known := '{}';
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true); -- accepted means stored
    END IF;

    PERFORM FROM hookline.log_head FOR UPDATE;
    base := nextval('hookline.positions') - 1;
    message_base := base + attempt_count + coalesce(jsonb_array_length(changes), 0);
    PERFORM setval('hookline.positions', message_base + message_count);
    appended_at := greatest(clock_timestamp(), (SELECT occurred_at FROM hookline.events ORDER BY position DESC LIMIT 1));

    IF attempt_count > 0 THEN
        epochs := ARRAY(SELECT epoch FROM hookline.leases ORDER BY partition);

        -- Plain successes, nearly all there is, are settled together; the rest one by one.
        -- unnest in a select list streams, where in FROM it would store each array once more.
        WITH held AS (
            SELECT a.endpoint_id, a.cause, a.message, a.step, b.ctid, b.attempts
            FROM (SELECT unnest(a_partition) AS partition, unnest(a_epoch) AS epoch, unnest(a_endpoint) AS endpoint_id,
                         unnest(a_cause) AS cause, unnest(a_message) AS message, unnest(a_number) AS number,
                         unnest(a_result) AS result, unnest(a_circuit) AS circuit, generate_series(1, attempt_count) AS step) a,
                 LATERAL (SELECT ctid, attempts FROM hookline.backlog
                          WHERE message = a.message AND endpoint_id = a.endpoint_id AND cause = a.cause
                            AND cardinality(attempts) = a.number - 1 FOR UPDATE) b
            WHERE a.result = 'succeeded' AND a.circuit = '' AND epochs[a.partition + 1] = a.epoch
        ), moved AS (
            INSERT INTO hookline.finished
            SELECT endpoint_id, cause, message, 'succeeded', attempts || (base + step) FROM held)
        SELECT coalesce(array_agg(ctid), '{}'), coalesce(array_agg(step), '{}') INTO ended_rows, settled FROM held;
        DELETE FROM hookline.backlog WHERE ctid = ANY (ended_rows);

        IF cardinality(settled) < attempt_count THEN
            FOR n IN SELECT generate_series(1, attempt_count) EXCEPT SELECT unnest(settled) ORDER BY 1 LOOP
                reason := NULL;
                IF epochs[a_partition[n] + 1] <> a_epoch[n] THEN
                    reason := 'fenced';
                ELSIF NOT hookline.settle(base + n, a_endpoint[n], a_cause[n], a_message[n], a_number[n],
                                          a_result[n]::hookline.delivery_status, a_due_at[n]) THEN
                    reason := 'repeat';
                ELSIF a_circuit[n] <> '' THEN
                    UPDATE hookline.endpoints SET circuit = a_circuit[n]::jsonb WHERE id = a_endpoint[n] AND resumed = a_resumed[n];
                    IF NOT FOUND THEN
                        a_circuit[n] := ''; -- the circuit was reset meanwhile
                    END IF;
                END IF;
                IF reason IS NOT NULL THEN
                    refused := refused || n;
                    reasons := reasons || reason;
                END IF;
            END LOOP;
        END IF;

        INSERT INTO hookline.events (position, occurred_at, id, kind, endpoint_id, cause, message, queued_at, started_at,
                                     due_at, duration_us, result, number, status_code, error, data)
        SELECT base + step, appended_at, message_id, 'attempt.finished', endpoint_id, cause, message, queued_at, started_at,
               CASE WHEN result = 'pending' THEN due_at END, duration_us,
               CASE result WHEN 'succeeded' THEN 'succeeded' ELSE result::hookline.delivery_status END, number,
               nullif(status_code, 0), nullif(error, ''), nullif(circuit, '')::jsonb
        FROM (SELECT unnest(a_endpoint) AS endpoint_id, unnest(a_cause) AS cause, unnest(a_message) AS message,
                     unnest(a_message_id) AS message_id, unnest(a_number) AS number, unnest(a_queued_at) AS queued_at,
                     unnest(a_started_at) AS started_at, unnest(a_duration_us) AS duration_us,
                     unnest(a_status_code) AS status_code, unnest(a_error) AS error, unnest(a_result) AS result,
                     unnest(a_due_at) AS due_at, unnest(a_circuit) AS circuit, generate_series(1, attempt_count) AS step) a
        WHERE step <> ALL (refused);
        IF ''::bytea <> ANY (a_response) THEN
            INSERT INTO hookline.responses
            SELECT message, base + step, response
            FROM (SELECT unnest(a_message) AS message, unnest(a_message_id) AS message_id, unnest(a_response) AS response,
                         generate_series(1, attempt_count) AS step) a
            WHERE CASE WHEN response <> '' AND step <> ALL (refused) THEN -- not for a message that was erased meanwhile
                (SELECT data IS NOT NULL FROM hookline.payloads WHERE message_id = a.message_id) END;
        END IF;
    END IF;

    FOR n IN 1 .. coalesce(jsonb_array_length(changes), 0) LOOP
        change := changes -> (n - 1);
        reason := reasons[array_position(refused, (change ->> 'after')::integer)];
        -- That the change before it was stored by an earlier try does not say that this one was.
        IF reason IS NULL OR (reason = 'repeat' AND (change ->> 'after')::integer > attempt_count) THEN
            reason := hookline.apply_change(base + attempt_count + n, appended_at, change);
        END IF;
        IF reason IS NOT NULL THEN
            refused := refused || (change ->> 'step')::integer;
            reasons := reasons || reason;
        END IF;
    END LOOP;

    IF message_count = 0 THEN
        RETURN;
    END IF;
    IF check_ids THEN
        known := ARRAY(
            SELECT m.index FROM unnest(m_id) WITH ORDINALITY AS m (id, index),
                 LATERAL (SELECT FROM hookline.payloads WHERE message_id = m.id LIMIT 1) p);
    END IF;
    IF check_keys THEN
        -- A key from before its tenant's deletion counts for nothing, and makes way.
        SELECT known || array_agg(m.index::integer) FILTER (WHERE NOT k.stale),
               array_agg(DISTINCT m.step) FILTER (WHERE NOT k.stale AND k.fingerprint <> m.fingerprint),
               array_agg(k.ctid) FILTER (WHERE k.stale)
        INTO known, conflicts, stale_keys
        FROM unnest(m_step, m_tenant, m_key, m_fingerprint) WITH ORDINALITY AS m (step, tenant, key, fingerprint, index),
             LATERAL (SELECT ctid, fingerprint, position < hookline.tenant_floor(tenant) AS stale
                      FROM hookline.idempotency_keys WHERE tenant = m.tenant AND key = m.key LIMIT 1) k
        WHERE m.key <> '';
        IF stale_keys IS NOT NULL THEN
            DELETE FROM hookline.idempotency_keys WHERE ctid = ANY (stale_keys);
        END IF;
        IF conflicts IS NOT NULL THEN
            refused := refused || conflicts;
            reasons := reasons || array_fill('idempotency'::text, ARRAY[cardinality(conflicts)]);
        END IF;
        INSERT INTO hookline.idempotency_keys
        SELECT tenant, key, id, timestamp, appended_at, fingerprint, message_base + index
        FROM unnest(m_step, m_tenant, m_key, m_id, m_timestamp, m_fingerprint)
             WITH ORDINALITY AS m (step, tenant, key, id, timestamp, fingerprint, index)
        WHERE key <> '' AND step <> ALL (refused) AND index <> ALL (known);
    END IF;

    INSERT INTO hookline.events (position, occurred_at, id, kind, tenant, type, traceparent, timestamp, lane)
    SELECT message_base + index, appended_at, id, 'message.published', tenant, type, nullif(traceparent, ''), timestamp, lane
    FROM (SELECT unnest(m_step) AS step, unnest(m_id) AS id, unnest(m_tenant) AS tenant, unnest(m_type) AS type,
                 unnest(m_traceparent) AS traceparent, unnest(m_timestamp) AS timestamp, unnest(m_lane) AS lane,
                 generate_series(1, message_count) AS index) m
    WHERE step <> ALL (refused) AND index <> ALL (known);
    INSERT INTO hookline.payloads
    SELECT id, message_base + index, nullif(key, ''), nullif(ordering_key, ''), data
    FROM (SELECT unnest(m_step) AS step, unnest(m_id) AS id, unnest(m_key) AS key, unnest(m_ordering_key) AS ordering_key,
                 unnest(m_data) AS data, generate_series(1, message_count) AS index) m
    WHERE step <> ALL (refused) AND index <> ALL (known);
END $$;


--
-- Name: apply_change(bigint, timestamp with time zone, jsonb); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.apply_change(p_position bigint, p_at timestamp with time zone, p_change jsonb) RETURNS text
    LANGUAGE plpgsql
    AS $_$
DECLARE
    c_id       uuid := p_change ->> 'id';
    c_kind     hookline.event_kind := p_change ->> 'kind';
    c_tenant   text := p_change ->> 'tenant';
    c_endpoint uuid := p_change ->> 'endpoint_id';
    c_data     jsonb := coalesce(p_change -> 'data', '{}');
    c_external text := c_data #>> '{settings,external_id}';
    present    hookline.endpoints;
    taken      boolean;
BEGIN
    IF EXISTS (SELECT FROM hookline.events WHERE id = c_id AND kind > 'attempt.finished') THEN
        RETURN 'repeat';
    END IF;
    IF c_endpoint IS NOT NULL AND c_kind <> 'endpoint.created' THEN
        SELECT * INTO present FROM hookline.endpoints WHERE id = c_endpoint;
        IF NOT FOUND OR present.status = 'deleted' THEN
            RETURN 'missing';
        ELSIF present.version <> (p_change ->> 'version')::bigint OR present.resumed <> (p_change ->> 'resumed')::bigint THEN
            RETURN 'outdated';
        END IF;
    END IF;

    IF c_kind = 'tenant.deleted' THEN
        IF EXISTS (SELECT FROM hookline.endpoints WHERE tenant = c_tenant AND status <> 'deleted') THEN
            RETURN 'outdated';
        END IF;
    END IF;

    IF c_data ? 'settings' THEN
        IF c_external IS NOT NULL AND c_external IS DISTINCT FROM present.external_id THEN
            -- Planned each time: on an empty table the tenant's index looks as good as the right one.
            EXECUTE 'SELECT EXISTS (SELECT FROM hookline.endpoints WHERE tenant = $1 AND external_id = $2 AND status <> ''deleted'')'
            INTO taken USING c_tenant, c_external;
            IF taken THEN
                RETURN 'external_id';
            END IF;
        END IF;
        IF p_change ? 'sealed' THEN
            INSERT INTO hookline.sealed VALUES (c_id, c_endpoint, decode(p_change ->> 'sealed', 'base64'));
            present.details := c_id;
        END IF;
        c_data := c_data || jsonb_build_object('details', present.details);
        INSERT INTO hookline.endpoints AS e (id, created, version, resumed, created_at, updated_at, details, tenant, settings)
        VALUES (c_endpoint, p_position, p_position, p_position, p_at, p_at, present.details, c_tenant, c_data -> 'settings')
        ON CONFLICT (id) DO UPDATE SET
            version = p_position, updated_at = p_at, details = excluded.details, settings = excluded.settings,
            resumed = CASE WHEN c_data ? 'circuit' THEN p_position ELSE e.resumed END,
            circuit = coalesce(c_data -> 'circuit', e.circuit);
    END IF;

    IF c_kind = 'message.erased' THEN
        UPDATE hookline.payloads SET data = NULL WHERE message_id = (c_data ->> 'message_id')::uuid;
        DELETE FROM hookline.responses WHERE message = (c_data ->> 'message')::bigint;
    END IF;
    IF c_kind IN ('endpoint.deleted', 'replay.requested', 'replay.cancelled', 'message.erased', 'backlog.expired', 'tenant.deleted') THEN
        INSERT INTO hookline.tasks (position, kind, endpoint_id, first_cause, last_cause, message)
        VALUES (p_position, c_kind, c_endpoint,
                CASE c_kind WHEN 'endpoint.deleted' THEN 0 ELSE (c_data ->> 'first_cause')::bigint END,
                CASE c_kind WHEN 'endpoint.deleted' THEN p_position ELSE (c_data ->> 'last_cause')::bigint END,
                (c_data ->> 'message')::bigint);
    END IF;

    INSERT INTO hookline.events (position, occurred_at, id, kind, endpoint_id, tenant, data)
    VALUES (p_position, p_at, c_id, c_kind, c_endpoint, c_tenant, c_data);
    RETURN NULL;
END $_$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: retention; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.retention (
    only_row boolean DEFAULT true NOT NULL,
    "position" bigint DEFAULT 0 NOT NULL,
    occurred_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    verdict bigint DEFAULT 0 NOT NULL,
    keys_through timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    CONSTRAINT retention_only_row_check CHECK (only_row)
);


--
-- Name: begin_removal(); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.begin_removal() RETURNS hookline.retention
    LANGUAGE plpgsql
    AS $$
DECLARE
    passed hookline.retention;
BEGIN
    PERFORM set_config('lock_timeout', '5s', true);
    PERFORM FROM hookline.stats_offset FOR UPDATE; -- deleting events will need it
    SELECT * INTO passed FROM hookline.retention FOR UPDATE;
    PERFORM set_config('lock_timeout', '250ms', true);
    RETURN passed;
END $$;


--
-- Name: cancel_deliveries(bigint, bigint, bigint, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.cancel_deliveries(p_number bigint, p_through bigint, p_task bigint, p_limit integer) RETURNS uuid[]
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET lock_timeout TO '5s'
    AS $$
DECLARE
    v_task     hookline.tasks;
    candidates tid[];
    verdict    hookline.verdicts;
BEGIN
    PERFORM hookline.check_verdict(p_number);
    SELECT * INTO STRICT v_task FROM hookline.tasks WHERE position = p_task;
    IF v_task.message IS NOT NULL THEN
        candidates := ARRAY(SELECT ctid FROM hookline.backlog WHERE message BETWEEN v_task.message AND v_task.message
                            ORDER BY message, endpoint_id LIMIT p_limit);
    ELSE
        candidates := ARRAY(SELECT ctid FROM hookline.backlog
                            WHERE endpoint_id = v_task.endpoint_id AND cause BETWEEN v_task.first_cause AND v_task.last_cause
                            ORDER BY cause, message LIMIT p_limit);
    END IF;
    WITH ended AS (
        DELETE FROM hookline.backlog
        WHERE ctid = ANY (ARRAY(SELECT ctid FROM hookline.backlog WHERE ctid = ANY (candidates) FOR UPDATE SKIP LOCKED))
        RETURNING *
    ), moved AS (
        INSERT INTO hookline.finished SELECT endpoint_id, cause, message, 'cancelled', attempts FROM ended)
    INSERT INTO hookline.verdicts (number, through, cancels, endpoint_ids, causes, messages, task, done)
    SELECT p_number, p_through, true, coalesce(array_agg(endpoint_id), '{}'), coalesce(array_agg(cause), '{}'),
           coalesce(array_agg(message), '{}'), p_task, count(*) = cardinality(candidates) AND count(*) < p_limit
    FROM ended RETURNING * INTO verdict;
    UPDATE hookline.tasks SET done = true WHERE position = p_task AND verdict.done;
    RETURN ARRAY(SELECT DISTINCT unnest(verdict.endpoint_ids));
END $$;


--
-- Name: check_verdict(bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.check_verdict(p_number bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true); -- nothing is sent that a crash could take back
    END IF;
    IF p_number <> (SELECT number + 1 FROM hookline.verdicts ORDER BY number DESC LIMIT 1) THEN
        RAISE 'verdict % does not follow the last one', p_number USING ERRCODE = 'serialization_failure';
    END IF;
END $$;


--
-- Name: endpoints; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.endpoints (
    id uuid NOT NULL,
    created bigint NOT NULL,
    version bigint NOT NULL,
    resumed bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    details uuid NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    settings jsonb NOT NULL,
    circuit jsonb DEFAULT '{}'::jsonb NOT NULL,
    status text GENERATED ALWAYS AS ((settings ->> 'status'::text)) STORED NOT NULL,
    external_id text GENERATED ALWAYS AS ((settings ->> 'external_id'::text)) STORED
)
WITH (fillfactor='90');


--
-- Name: circuit_of(hookline.endpoints); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.circuit_of(p_endpoint hookline.endpoints) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN p_endpoint.circuit || jsonb_strip_nulls(jsonb_build_object('last_success', greatest(
        (p_endpoint.circuit ->> 'last_success')::timestamptz,
        (SELECT last_success FROM hookline.endpoint_snapshots WHERE id = p_endpoint.id),
        (SELECT CASE WHEN result = 'succeeded' THEN started_at + duration_us * interval '1 microsecond' END
         FROM hookline.events WHERE endpoint_id BETWEEN p_endpoint.id AND p_endpoint.id AND result IS NOT NULL
         ORDER BY endpoint_id DESC, position DESC LIMIT 1))));
END $$;


--
-- Name: create_deliveries(bigint, bigint, uuid[], bigint[], bigint[], uuid[], bigint[], timestamp with time zone[], uuid[], jsonb, jsonb, bigint, bigint, integer, boolean, bigint[]); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.create_deliveries(p_number bigint, p_through bigint, p_endpoints uuid[], p_causes bigint[], p_messages bigint[], p_message_ids uuid[], p_lanes bigint[], p_queued_at timestamp with time zone[], p_woken uuid[], p_fan_out jsonb, p_filter_errors jsonb, p_task bigint, p_progress bigint, p_skipped integer, p_done boolean, p_hasten bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET lock_timeout TO '5s'
    AS $$
DECLARE
    v_hastened jsonb;
    v_endpoint uuid;
BEGIN
    PERFORM hookline.check_verdict(p_number);
    IF p_task IS NOT NULL THEN
        -- One router never removes messages beside a replay's step, but its successor might.
        PERFORM FROM hookline.retention FOR SHARE;
        IF EXISTS (SELECT FROM unnest(p_messages) AS m (message)
                   WHERE (SELECT true FROM hookline.events WHERE position = m.message) IS NULL) THEN
            RAISE 'a message of the replay has been removed' USING ERRCODE = 'serialization_failure';
        END IF;
        UPDATE hookline.tasks
        SET progress = p_progress, done = p_done, skipped = skipped + p_skipped,
            queued = queued + cardinality(p_endpoints) + cardinality(p_hasten)
        WHERE position = p_task AND NOT done AND progress <= p_progress AND progress < ALL (p_messages || p_hasten)
        RETURNING endpoint_id INTO v_endpoint;
        IF NOT FOUND THEN -- the step was planned before the verdict's number was read
            RAISE 'task % has moved on', p_task USING ERRCODE = 'serialization_failure';
        END IF;
        -- A locked row is having an attempt recorded right now.
        WITH made_due AS (
            UPDATE hookline.backlog SET due_at = now() WHERE ctid = ANY (ARRAY(
                SELECT b.ctid FROM unnest(p_hasten) AS h (message),
                     LATERAL (SELECT ctid FROM hookline.backlog
                              WHERE message = h.message AND endpoint_id = v_endpoint AND greatest(due_at, now()) > now()
                              ORDER BY cause FOR UPDATE SKIP LOCKED) b))
            RETURNING endpoint_id, cause, message, cardinality(attempts) AS attempts)
        SELECT jsonb_agg(made_due) INTO v_hastened FROM made_due;
    END IF;
    INSERT INTO hookline.verdicts (number, through, endpoint_ids, causes, messages, task, progress, skipped, done, hastened, woken, fan_out,
                                   named, queued_at)
    VALUES (p_number, p_through, p_endpoints, p_causes, p_messages, p_task, p_progress, p_skipped, p_done, v_hastened, p_woken, p_fan_out,
            cardinality(p_hasten), CASE WHEN p_task IS NOT NULL THEN p_queued_at[1] END);
    INSERT INTO hookline.backlog (endpoint_id, cause, message, message_id, lane, queued_at)
    SELECT unnest(p_endpoints), unnest(p_causes), unnest(p_messages), unnest(p_message_ids), unnest(p_lanes), unnest(p_queued_at);
    IF p_filter_errors IS NOT NULL THEN
        INSERT INTO hookline.filter_errors AS f SELECT key::uuid, value::bigint FROM jsonb_each_text(p_filter_errors)
        ON CONFLICT (endpoint_id) DO UPDATE SET count = f.count + excluded.count;
    END IF;
END $$;


--
-- Name: endpoint_snapshots; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.endpoint_snapshots (
    id uuid NOT NULL,
    through bigint NOT NULL,
    created bigint NOT NULL,
    version bigint NOT NULL,
    resumed bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    details uuid NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    settings jsonb NOT NULL,
    circuit jsonb NOT NULL,
    last_success timestamp with time zone
);


--
-- Name: fold_endpoint(uuid, bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.fold_endpoint(p_id uuid, p_through bigint) RETURNS SETOF hookline.endpoint_snapshots
    LANGUAGE plpgsql STABLE ROWS 1
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    state  hookline.endpoint_snapshots;
    change record;
BEGIN
    SELECT * INTO state FROM hookline.endpoint_snapshots WHERE id = p_id;
    FOR change IN
        SELECT position, occurred_at, kind, tenant, data FROM hookline.events
        WHERE kind > 'attempt.finished' AND endpoint_id BETWEEN p_id AND p_id AND data ? 'settings'
          AND position > coalesce(state.through, 0) AND position <= p_through
        ORDER BY endpoint_id, position
    LOOP
        IF change.kind = 'endpoint.created' THEN
            state.id := p_id;
            state.tenant := change.tenant;
            state.created := change.position;
            state.created_at := change.occurred_at;
        END IF;
        IF change.kind = 'endpoint.created' OR change.data ? 'circuit' THEN
            state.resumed := change.position;
            state.circuit := coalesce(change.data -> 'circuit', '{}');
        END IF;
        state.version := change.position;
        state.updated_at := change.occurred_at;
        state.settings := change.data -> 'settings';
        state.details := change.data ->> 'details';
    END LOOP;
    IF state.id IS NOT NULL THEN
        state.circuit := coalesce((
            SELECT data FROM hookline.events
            WHERE result IS NOT NULL AND data IS NOT NULL AND endpoint_id BETWEEN p_id AND p_id
              AND position > greatest(state.through, state.resumed) AND position <= p_through
            ORDER BY endpoint_id DESC, position DESC LIMIT 1), state.circuit);
        state.through := greatest(state.through, p_through);
        RETURN NEXT state;
    END IF;
END $$;


--
-- Name: follow(bigint, bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.follow(p_verdict bigint, p_position bigint, OUT head bigint, OUT verdict bigint, OUT routed bigint, OUT woken_endpoints uuid[], OUT rewound_endpoints uuid[], OUT changed_endpoints uuid[], OUT erased_messages uuid[], OUT fan_outs jsonb) RETURNS record
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    head := greatest(p_position, (SELECT position FROM hookline.events ORDER BY position DESC LIMIT 1));
    SELECT number, through INTO verdict, routed FROM hookline.verdicts ORDER BY number DESC LIMIT 1;
    IF verdict > p_verdict THEN
        SELECT array_agg(id) FILTER (WHERE NOT rewinds), array_agg(id) FILTER (WHERE rewinds)
        INTO woken_endpoints, rewound_endpoints
        FROM (SELECT DISTINCT unnest(endpoint_ids || woken) AS id, cancels OR hastened IS NOT NULL AS rewinds
              FROM hookline.verdicts WHERE number > p_verdict) touched;
        SELECT jsonb_object_agg(key, value) INTO fan_outs FROM hookline.verdicts, jsonb_each(fan_out) WHERE number > p_verdict;
    END IF;
    IF head > p_position THEN
        SELECT array_agg(endpoint_id) FILTER (WHERE data ? 'settings' AND kind <> 'endpoint.created'),
               array_agg((data ->> 'message_id')::uuid) FILTER (WHERE kind = 'message.erased')
        INTO changed_endpoints, erased_messages
        FROM (SELECT * FROM hookline.events WHERE position > p_position AND kind > 'attempt.finished' ORDER BY position OFFSET 0) c;
    END IF;
END $$;


--
-- Name: heartbeat(uuid, bigint, interval, boolean, text, smallint[], smallint[]); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.heartbeat(p_id uuid, p_beat bigint, p_ttl interval, p_delivers boolean, p_address text, p_held smallint[], p_wanted smallint[], OUT epochs bigint[], OUT peers jsonb) RETURNS record
    LANGUAGE plpgsql
    SET lock_timeout TO '2s'
    SET jit TO 'off'
    AS $$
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


--
-- Name: histogram_units(); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.histogram_units() RETURNS numeric[]
    LANGUAGE sql IMMUTABLE
    RETURN ARRAY(SELECT (('1e'::text || (12 * bin.bin)))::numeric AS "numeric" FROM generate_series(0, 143) bin(bin));


--
-- Name: histogram_of(double precision); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.histogram_of(microseconds double precision) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    RETURN (hookline.histogram_units())[(1 + LEAST(143, (floor((ln(((GREATEST(microseconds, (64)::double precision) + (0.5)::double precision) / (64)::double precision)) * ((4)::double precision / ln((2)::double precision)))))::integer))];


--
-- Name: load_messages(bigint[], bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.load_messages(p_positions bigint[], p_budget bigint) RETURNS TABLE("position" bigint, id uuid, tenant text, type text, "timestamp" timestamp with time zone, accepted_at timestamp with time zone, traceparent text, data bytea)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
        SELECT position, id, tenant COLLATE "default", type COLLATE "default", timestamp, occurred_at, coalesce(traceparent, ''), data
        FROM (SELECT e.*, p.data, sum(length(p.data)) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
              FROM unnest(p_positions) AS wanted (position),
                   LATERAL (SELECT position, id, tenant, type, timestamp, occurred_at, traceparent FROM hookline.events
                            WHERE position = wanted.position LIMIT 1) e,
                   LATERAL (SELECT data FROM hookline.payloads WHERE message_id = e.id AND data IS NOT NULL LIMIT 1) p) m
        WHERE coalesce(bytes_before, 0) < p_budget;
END $$;


--
-- Name: load_window(uuid, text, timestamp with time zone, bigint, bigint, integer, bigint[], timestamp with time zone, bigint, bigint, integer, bigint[], integer, boolean); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.load_window(p_endpoint uuid, p_ordering text, p_now timestamp with time zone, p_cause bigint, p_message bigint, p_limit integer, p_skip_lanes bigint[], p_due_at timestamp with time zone, p_due_cause bigint, p_due_message bigint, p_due_limit integer, p_lanes bigint[], p_lane_limit integer, p_newest boolean) RETURNS TABLE(part text, cause bigint, message bigint, message_id uuid, lane bigint, attempts integer, queued_at timestamp with time zone, due_at timestamp with time zone, previous_cause bigint, previous_message bigint, verdict bigint, barred boolean)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
DECLARE
    -- A replay that is still being queued bars what lies behind it.
    barrier bigint := (SELECT position FROM hookline.tasks
                       WHERE endpoint_id = p_endpoint AND NOT done AND kind = 'replay.requested'
                       ORDER BY position LIMIT 1);
    last_cause bigint := coalesce(barrier, 9223372036854775807);
    blocked bigint[] := '{}';
BEGIN
    IF cardinality(p_skip_lanes) > 0 THEN
        blocked := ARRAY(
            SELECT s.lane FROM unnest(p_skip_lanes) AS s (lane),
                 LATERAL (SELECT cause, message FROM hookline.backlog
                          WHERE endpoint_id = p_endpoint AND lane <> 0 AND lane BETWEEN s.lane AND s.lane
                          ORDER BY lane, cause, message LIMIT 1) head
            WHERE (head.cause, head.message) <= (p_cause, p_message));
    END IF;
    RETURN QUERY
        SELECT d.part, d.cause, d.message, d.message_id, d.lane, cardinality(d.attempts), d.queued_at,
               nullif(d.due_at, '-infinity'), previous.cause, previous.message, NULL::bigint, NULL::boolean
        FROM (
            (SELECT 'queue' AS part, * FROM hookline.backlog
             WHERE p_ordering = 'strict' AND endpoint_id = p_endpoint AND (cause, message) > (p_cause, p_message)
             ORDER BY cause, message LIMIT p_limit)
            UNION ALL
            (SELECT 'queue', * FROM hookline.backlog
             WHERE p_ordering <> 'strict' AND endpoint_id = p_endpoint AND lane <> ALL (blocked)
               AND (due_at, cause, message) > ('-infinity', p_cause, p_message) AND due_at <= '-infinity'
             ORDER BY due_at, cause, message LIMIT p_limit)
            UNION ALL
            (SELECT 'due', * FROM hookline.backlog
             WHERE endpoint_id = p_endpoint AND (due_at, cause, message) > (p_due_at, p_due_cause, p_due_message) AND due_at <= p_now
             ORDER BY due_at, cause, message LIMIT p_due_limit)
            UNION ALL
            (SELECT 'lane', b.* FROM unnest(p_lanes) AS l (lane),
                  LATERAL (SELECT * FROM hookline.backlog
                           WHERE endpoint_id = p_endpoint AND lane <> 0 AND lane BETWEEN l.lane AND l.lane
                           ORDER BY lane, cause, message LIMIT p_lane_limit) b)
            UNION ALL
            (SELECT 'newest', * FROM hookline.backlog
             WHERE p_newest AND endpoint_id = p_endpoint AND cause <= last_cause
             ORDER BY cause DESC, message DESC LIMIT 256)
        ) d
        LEFT JOIN LATERAL (
            SELECT cause, message FROM hookline.backlog
            WHERE p_ordering = 'key' AND d.lane <> 0 AND endpoint_id = p_endpoint AND lane <> 0
              AND lane >= d.lane AND (lane, cause, message) < (d.lane, d.cause, d.message)
            ORDER BY lane DESC, cause DESC, message DESC LIMIT 1) previous ON true
        WHERE d.cause <= last_cause OR d.part = 'due';

    part := 'summary';
    barred := barrier IS NOT NULL;
    verdict := (SELECT number FROM hookline.verdicts ORDER BY number DESC LIMIT 1);
    due_at := (SELECT due_at FROM hookline.backlog WHERE endpoint_id = p_endpoint AND due_at > p_now ORDER BY due_at LIMIT 1);
    IF cardinality(blocked) > 0 THEN
        SELECT cause, message INTO cause, message FROM hookline.backlog
        WHERE endpoint_id = p_endpoint AND cause <= last_cause ORDER BY cause DESC, message DESC LIMIT 1;
    END IF;
    RETURN NEXT;
END $$;


--
-- Name: note_stored_outbox_rows(); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.note_stored_outbox_rows() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    UPDATE hookline.outbox_rows r SET stored = true
    WHERE NOT stored AND (SELECT true FROM hookline.payloads WHERE message_id = r.message_id);
    RETURN NULL;
END $$;


--
-- Name: position_at(timestamp with time zone); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.position_at(moment timestamp with time zone) RETURNS bigint
    LANGUAGE plpgsql STABLE STRICT
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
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


--
-- Name: purge_tenant(bigint, integer, bigint, text); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.purge_tenant(p_task bigint, p_budget integer, INOUT last_message bigint, INOUT last_key text, OUT done boolean) RETURNS record
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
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


--
-- Name: read_page(bigint, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.read_page(p_after bigint, p_span integer) RETURNS TABLE(through bigint, head bigint, server_started timestamp with time zone, "position" bigint, occurred_at timestamp with time zone, kind text, id uuid, tenant text, type text, lane bigint, traceparent text, endpoint_id uuid, settings jsonb)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    head := greatest(p_after, (SELECT e.position FROM hookline.events e ORDER BY e.position DESC LIMIT 1));
    through := least(head, p_after + p_span);
    server_started := pg_postmaster_start_time();
    RETURN QUERY
        SELECT through, head, server_started, e.position, e.occurred_at, e.kind::text, e.id,
               e.tenant COLLATE "default", e.type COLLATE "default", e.lane, e.traceparent, e.endpoint_id, e.data -> 'settings'
        FROM hookline.events e
        WHERE e.position > p_after AND e.position <= through AND e.kind <> 'attempt.finished'
        ORDER BY e.position;
    IF NOT FOUND THEN
        RETURN NEXT;
    END IF;
END $$;


--
-- Name: read_stats(text, uuid, timestamp with time zone, timestamp with time zone, interval); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.read_stats(p_tenant text, p_endpoint uuid, p_since timestamp with time zone, p_until timestamp with time zone, p_step interval) RETURNS TABLE(start timestamp with time zone, messages bigint, attempts bigint, succeeded bigint, failed_deliveries bigint, latency text, duration text)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    SET max_parallel_workers_per_gather TO '0'
    AS $_$
DECLARE
    -- Hours serve as far as no step divides one.
    hours_until timestamptz := CASE
        WHEN date_bin('1 hour', p_since, 'epoch') = p_since AND extract(epoch FROM p_step) % 3600 = 0
        THEN date_bin('1 hour', p_until, 'epoch') ELSE p_since END;
    -- While a deleted tenant is being removed the stored rows still count it, so its successor's come from the log.
    tenant_floor bigint := hookline.tenant_floor(p_tenant);
    purging boolean := EXISTS (SELECT FROM hookline.tasks WHERE position = tenant_floor AND NOT done);
    tail_first bigint := greatest(CASE WHEN purging THEN tenant_floor ELSE (SELECT through + 1 FROM hookline.stats_offset) END,
                                  hookline.position_at(p_since));
    tail_last  bigint := hookline.position_at(p_until) - 1;
    tail text := CASE
        WHEN p_tenant = '' THEN 'SELECT * FROM hookline.events WHERE position BETWEEN $7 AND $8'
        WHEN p_endpoint <> '00000000-0000-0000-0000-000000000000' THEN
            'SELECT * FROM hookline.events WHERE endpoint_id = $2 AND position BETWEEN $7 AND $8'
        ELSE $query$
            SELECT * FROM hookline.events WHERE kind = 'message.published' AND tenant = $1 AND position BETWEEN $7 AND $8
            UNION ALL
            SELECT a.* FROM hookline.endpoints p,
                 LATERAL (SELECT * FROM hookline.events WHERE endpoint_id = p.id AND position BETWEEN $7 AND $8
                          ORDER BY endpoint_id, position OFFSET 0) a
            WHERE p.tenant = $1 AND p.created > $9 AND $7 <= $8$query$ END;
BEGIN
    RETURN QUERY EXECUTE format($query$
        SELECT date_bin($5, start, $3), sum(messages)::bigint, sum(attempts)::bigint, sum(succeeded)::bigint,
               sum(failed_deliveries)::bigint, sum(latency)::text, sum(duration)::text
        FROM (SELECT * FROM hookline.stats WHERE minutes = 60 AND start >= $3 AND start < $6 AND NOT $10
              UNION ALL
              SELECT * FROM hookline.stats WHERE minutes = 1 AND start >= $6 AND start < $4 AND NOT $10
              UNION ALL
              SELECT * FROM (%s) tail WHERE minutes = 1) s
        WHERE tenant = $1 AND endpoint_id = $2 GROUP BY 1$query$, hookline.stats_query(tail))
    USING p_tenant COLLATE "C", p_endpoint, p_since, p_until, p_step, hours_until, tail_first, tail_last, tenant_floor, purging;
END $_$;


--
-- Name: remove_endpoints(uuid[]); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.remove_endpoints(p_ids uuid[]) RETURNS void
    LANGUAGE sql
    AS $$
    DELETE FROM hookline.endpoints WHERE id = ANY (p_ids);
    DELETE FROM hookline.endpoint_snapshots WHERE id = ANY (p_ids);
    DELETE FROM hookline.filter_errors WHERE endpoint_id = ANY (p_ids);
    DELETE FROM hookline.sealed WHERE owner = ANY (p_ids);
$$;


--
-- Name: remove_messages(bigint[], bigint, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.remove_messages(p_candidates bigint[], p_passed bigint, p_budget integer) RETURNS integer
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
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


--
-- Name: replay_candidates(text, uuid, bigint, bigint, bigint[], integer, bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.replay_candidates(p_tenant text, p_endpoint uuid, p_after bigint, p_before bigint, p_named bigint[], p_limit integer, p_requested bigint) RETURNS TABLE("position" bigint, occurred_at timestamp with time zone, id uuid, type text, lane bigint, erased boolean, pending boolean, succeeded boolean, latest_failed boolean)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
        SELECT e.position, e.occurred_at, e.id, e.type COLLATE "default", e.lane,
               coalesce((SELECT data IS NULL FROM hookline.payloads WHERE message_id = e.id), true),
               waiting.cause IS NOT NULL OR coalesce(ended.since_request, false), coalesce(ended.succeeded, false),
               coalesce(ended.failed = ended.latest AND waiting.cause IS NULL AND ended.since_request IS NOT TRUE, false)
        FROM (
            (SELECT * FROM hookline.events
             WHERE p_named IS NULL AND kind = 'message.published' AND tenant <= p_tenant COLLATE "C"
               AND (tenant, position) > (p_tenant COLLATE "C", p_after)
             ORDER BY tenant, position LIMIT p_limit)
            UNION ALL
            (SELECT m.* FROM unnest(p_named) AS named (position),
                  LATERAL (SELECT * FROM hookline.events WHERE position = named.position LIMIT 1) m
             WHERE named.position > p_after LIMIT p_limit)
        ) e
        LEFT JOIN LATERAL (
            SELECT cause FROM hookline.backlog WHERE message = e.position AND endpoint_id = p_endpoint LIMIT 1) waiting ON true
        LEFT JOIN LATERAL (
            SELECT bool_or(status = 'succeeded') AS succeeded, max(cause) FILTER (WHERE status = 'failed') AS failed,
                   max(cause) AS latest, bool_or(cause < p_requested AND p_requested < ANY (attempts)) AS since_request
            FROM hookline.finished WHERE message = e.position AND endpoint_id = p_endpoint) ended ON true
        WHERE e.position < p_before;
END $$;


--
-- Name: roll_up_stats(integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.roll_up_stats(p_span integer) RETURNS boolean
    LANGUAGE plpgsql
    SET jit TO 'off'
    SET lock_timeout TO '5s'
    AS $$
DECLARE
    head      bigint := (SELECT coalesce(max(position), 0) FROM hookline.events);
    v_after   bigint := (SELECT through FROM hookline.stats_offset);
    v_through bigint := least(head, v_after + p_span);
BEGIN
    IF v_through <= v_after THEN
        RETURN false;
    END IF;
    UPDATE hookline.stats_offset SET through = v_through WHERE through = v_after;
    IF NOT FOUND THEN
        RETURN true; -- another process took this stretch
    END IF;
    INSERT INTO hookline.stats AS s SELECT * FROM hookline.stats_of_log(v_after, v_through)
    ON CONFLICT (tenant, endpoint_id, minutes, start) DO UPDATE SET
        messages = s.messages + excluded.messages, attempts = s.attempts + excluded.attempts,
        succeeded = s.succeeded + excluded.succeeded, failed_deliveries = s.failed_deliveries + excluded.failed_deliveries,
        latency = s.latency + excluded.latency, duration = s.duration + excluded.duration;
    RETURN v_through < head;
END $$;


--
-- Name: settle(bigint, uuid, bigint, bigint, smallint, hookline.delivery_status, timestamp with time zone); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.settle(p_position bigint, p_endpoint uuid, p_cause bigint, p_message bigint, p_number smallint, p_result hookline.delivery_status, p_due_at timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF p_result = 'pending' THEN
        UPDATE hookline.backlog SET attempts = attempts || p_position, due_at = p_due_at
        WHERE message = p_message AND endpoint_id = p_endpoint AND cause = p_cause AND cardinality(attempts) = p_number - 1;
    ELSE
        WITH ended AS (
            DELETE FROM hookline.backlog
            WHERE message = p_message AND endpoint_id = p_endpoint AND cause = p_cause AND cardinality(attempts) = p_number - 1
            RETURNING attempts)
        INSERT INTO hookline.finished SELECT p_endpoint, p_cause, p_message, p_result, attempts || p_position FROM ended;
    END IF;
    IF NOT FOUND THEN
        -- Cancelled while in flight: the attempt is shown, and the delivery stays cancelled.
        UPDATE hookline.finished SET attempts = attempts || p_position
        WHERE message = p_message AND endpoint_id = p_endpoint AND cause = p_cause AND cardinality(attempts) = p_number - 1
          AND status::text = 'cancelled';
    END IF;
    RETURN FOUND;
END $$;


--
-- Name: snapshot_endpoints(uuid[], bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.snapshot_endpoints(p_ids uuid[], p_through bigint) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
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


--
-- Name: stats; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.stats (
    tenant text NOT NULL COLLATE pg_catalog."C",
    endpoint_id uuid NOT NULL,
    minutes smallint NOT NULL,
    start timestamp with time zone NOT NULL,
    messages bigint NOT NULL,
    attempts bigint NOT NULL,
    succeeded bigint NOT NULL,
    failed_deliveries bigint NOT NULL,
    latency numeric NOT NULL,
    duration numeric NOT NULL
)
WITH (fillfactor='80');


--
-- Name: stats_of_log(bigint, bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.stats_of_log(p_after bigint, p_through bigint) RETURNS SETOF hookline.stats
    LANGUAGE plpgsql STABLE
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    SET max_parallel_workers_per_gather TO '0'
    SET enable_seqscan TO 'off'
    AS $_$
BEGIN
    RETURN QUERY EXECUTE hookline.stats_query('SELECT * FROM hookline.events WHERE position > $1 AND position <= $2')
    USING p_after, p_through;
END $_$;


--
-- Name: stats_query(text); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.stats_query(source text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
SELECT format($query$
    SELECT scope.tenant COLLATE "C" AS tenant, scope.endpoint_id, width.minutes,
           date_bin(width.minutes * interval '1 minute', m.start, 'epoch') AS start,
           sum(scope.messages)::bigint AS messages, sum(attempts)::bigint AS attempts, sum(succeeded)::bigint AS succeeded,
           sum(failed_deliveries)::bigint AS failed_deliveries,
           coalesce(sum(latency), 0) AS latency, coalesce(sum(duration), 0) AS duration
    FROM (
        SELECT coalesce(e.tenant, (SELECT tenant FROM hookline.endpoints WHERE id = e.endpoint_id)) AS tenant, e.endpoint_id,
               date_bin('1 minute', occurred_at, 'epoch') AS start,
               count(*) - count(result) AS messages, count(result) AS attempts,
               count(*) FILTER (WHERE result = 'succeeded') AS succeeded,
               count(*) FILTER (WHERE result = 'failed') AS failed_deliveries,
               sum(hookline.histogram_of(round(date_part('epoch', started_at - queued_at) * 1e6) + duration_us))
                   FILTER (WHERE result = 'succeeded' AND cause = message) AS latency,
               sum(hookline.histogram_of(duration_us)) FILTER (WHERE result IS NOT NULL) AS duration
        FROM (%s) e WHERE kind <= 'attempt.finished'
        GROUP BY e.tenant, e.endpoint_id, 3 OFFSET 0) m,
        LATERAL (VALUES ('', uuid '00000000-0000-0000-0000-000000000000', CASE m.tenant WHEN '_system' THEN 0 ELSE m.messages END),
                        (m.tenant, uuid '00000000-0000-0000-0000-000000000000', m.messages),
                        (m.tenant, m.endpoint_id, 0)) AS scope (tenant, endpoint_id, messages),
        (VALUES (1::smallint), (60::smallint)) AS width (minutes)
    WHERE scope.tenant IS NOT NULL AND scope.endpoint_id IS NOT NULL AND scope.messages + m.attempts > 0
    GROUP BY 1, 2, 3, 4$query$, source)
$_$;


--
-- Name: subtract_stats(); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.subtract_stats() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_sort TO 'off'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    AS $_$
DECLARE
    v_through bigint;
    emptied   tid[];
BEGIN
    IF NOT EXISTS (SELECT FROM deleted_events WHERE kind <= 'attempt.finished') THEN
        RETURN NULL;
    END IF;
    -- With this lock, a step of the rollup has either counted these events already, or will not see them.
    SELECT through INTO v_through FROM hookline.stats_offset FOR UPDATE;
    EXECUTE format($query$
        WITH reduced AS (
            UPDATE hookline.stats s SET
                messages = s.messages - d.messages, attempts = s.attempts - d.attempts,
                succeeded = s.succeeded - d.succeeded, failed_deliveries = s.failed_deliveries - d.failed_deliveries,
                latency = s.latency - d.latency, duration = s.duration - d.duration
            FROM (%s) d,
                 LATERAL (SELECT ctid FROM hookline.stats WHERE tenant = d.tenant AND endpoint_id = d.endpoint_id
                            AND minutes = d.minutes AND start = d.start LIMIT 1) found
            WHERE s.ctid = found.ctid RETURNING s.ctid, s.messages + s.attempts AS remaining)
        SELECT array_agg(ctid) FROM reduced WHERE remaining = 0$query$,
        hookline.stats_query('SELECT * FROM deleted_events WHERE position <= $1')) INTO emptied USING v_through;
    DELETE FROM hookline.stats WHERE ctid = ANY (emptied);
    RETURN NULL;
END $_$;


--
-- Name: sweep_endpoints(integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.sweep_endpoints(p_limit integer) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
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


--
-- Name: sweep_events(interval, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.sweep_events(p_age interval, p_budget integer) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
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


--
-- Name: sweep_keys(interval, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.sweep_keys(p_age interval, p_budget integer) RETURNS boolean
    LANGUAGE plpgsql
    SET lock_timeout TO '250ms'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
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


--
-- Name: sweep_verdicts(interval, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.sweep_verdicts(p_age interval, p_budget integer) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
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


--
-- Name: tenant_floor(text); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.tenant_floor(p_tenant text) RETURNS bigint
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN coalesce((SELECT position FROM hookline.events WHERE kind = 'tenant.deleted' AND tenant = p_tenant COLLATE "C"
                     ORDER BY position DESC LIMIT 1), 0);
END $$;


--
-- Name: backlog; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.backlog (
    endpoint_id uuid NOT NULL,
    cause bigint NOT NULL,
    message bigint NOT NULL,
    message_id uuid NOT NULL,
    lane bigint NOT NULL,
    queued_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    attempts bigint[] DEFAULT '{}'::bigint[] NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.05', autovacuum_vacuum_threshold='10000', autovacuum_vacuum_cost_delay='1', vacuum_truncate='false', vacuum_index_cleanup='on');


--
-- Name: carried_facts; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.carried_facts (
    message bigint NOT NULL,
    endpoint_id uuid NOT NULL,
    cause bigint NOT NULL,
    fact hookline.delivery_fact NOT NULL,
    moment timestamp with time zone,
    attempts integer NOT NULL
);


--
-- Name: finished; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.finished (
    endpoint_id uuid NOT NULL,
    cause bigint NOT NULL,
    message bigint NOT NULL,
    status hookline.delivery_status NOT NULL,
    attempts bigint[] NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.05', vacuum_truncate='false');


--
-- Name: deliveries; Type: VIEW; Schema: hookline; Owner: -
--

CREATE VIEW hookline.deliveries AS
 SELECT backlog.endpoint_id,
    backlog.cause,
    backlog.message,
    'pending'::hookline.delivery_status AS status,
    backlog.attempts,
    backlog.lane,
    backlog.due_at
   FROM hookline.backlog
UNION ALL
 SELECT finished.endpoint_id,
    finished.cause,
    finished.message,
    finished.status,
    finished.attempts,
    NULL::bigint AS lane,
    NULL::timestamp with time zone AS due_at
   FROM hookline.finished;


--
-- Name: events; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.events (
    "position" bigint NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    id uuid NOT NULL,
    kind hookline.event_kind NOT NULL,
    version smallint DEFAULT 1 NOT NULL,
    endpoint_id uuid,
    tenant text COLLATE pg_catalog."C",
    type text COLLATE pg_catalog."C",
    traceparent text,
    "timestamp" timestamp with time zone,
    lane bigint,
    cause bigint,
    message bigint,
    queued_at timestamp with time zone,
    started_at timestamp with time zone,
    due_at timestamp with time zone,
    duration_us integer,
    result hookline.delivery_status,
    number smallint,
    status_code smallint,
    error text,
    data jsonb
)
WITH (autovacuum_vacuum_scale_factor='0.05', vacuum_truncate='false');


--
-- Name: filter_errors; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.filter_errors (
    endpoint_id uuid NOT NULL,
    count bigint NOT NULL
);


--
-- Name: folded_endpoints; Type: VIEW; Schema: hookline; Owner: -
--

CREATE VIEW hookline.folded_endpoints AS
 SELECT e.id,
    e.through,
    e.created,
    e.version,
    e.resumed,
    e.created_at,
    e.updated_at,
    e.details,
    e.tenant,
    e.settings,
    e.circuit,
    e.last_success
   FROM ( SELECT endpoint_snapshots.id
           FROM hookline.endpoint_snapshots
        UNION
         SELECT events.endpoint_id
           FROM hookline.events
          WHERE ((events.kind > 'attempt.finished'::hookline.event_kind) AND (events.kind = 'endpoint.created'::hookline.event_kind))) known,
    LATERAL hookline.fold_endpoint(known.id, '9223372036854775807'::bigint) e(id, through, created, version, resumed, created_at, updated_at, details, tenant, settings, circuit, last_success);


--
-- Name: verdicts; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.verdicts (
    number bigint NOT NULL,
    through bigint NOT NULL,
    decided_at timestamp with time zone DEFAULT now() NOT NULL,
    cancels boolean DEFAULT false NOT NULL,
    endpoint_ids uuid[] DEFAULT '{}'::uuid[] NOT NULL,
    causes bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    messages bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    task bigint,
    progress bigint,
    skipped integer,
    done boolean,
    queued_at timestamp with time zone,
    named integer DEFAULT 0 NOT NULL,
    hastened jsonb,
    woken uuid[] DEFAULT '{}'::uuid[] NOT NULL,
    fan_out jsonb
)
WITH (autovacuum_vacuum_scale_factor='0.05', vacuum_truncate='false');
ALTER TABLE ONLY hookline.verdicts ALTER COLUMN endpoint_ids SET STORAGE EXTERNAL;
ALTER TABLE ONLY hookline.verdicts ALTER COLUMN causes SET STORAGE EXTERNAL;
ALTER TABLE ONLY hookline.verdicts ALTER COLUMN messages SET STORAGE EXTERNAL;


--
-- Name: folded_tasks; Type: VIEW; Schema: hookline; Owner: -
--

CREATE VIEW hookline.folded_tasks AS
 SELECT e."position",
    e.kind,
    e.endpoint_id,
        CASE e.kind
            WHEN 'endpoint.deleted'::hookline.event_kind THEN (0)::bigint
            ELSE ((e.data ->> 'first_cause'::text))::bigint
        END AS first_cause,
        CASE e.kind
            WHEN 'endpoint.deleted'::hookline.event_kind THEN e."position"
            ELSE ((e.data ->> 'last_cause'::text))::bigint
        END AS last_cause,
    ((e.data ->> 'message'::text))::bigint AS message,
    COALESCE(steps.progress, (0)::bigint) AS progress,
    COALESCE(steps.queued, (0)::bigint) AS queued,
    COALESCE(steps.skipped, (0)::bigint) AS skipped,
    COALESCE(steps.done, false) AS done
   FROM (hookline.events e
     LEFT JOIN ( SELECT verdicts.task,
            max(verdicts.progress) AS progress,
            sum((cardinality(verdicts.messages) + verdicts.named)) FILTER (WHERE (NOT verdicts.cancels)) AS queued,
            sum(verdicts.skipped) AS skipped,
            bool_or(verdicts.done) AS done
           FROM hookline.verdicts
          WHERE (verdicts.task IS NOT NULL)
          GROUP BY verdicts.task) steps ON ((steps.task = e."position")))
  WHERE ((e.kind > 'attempt.finished'::hookline.event_kind) AND (e.kind = ANY (ARRAY['endpoint.deleted'::hookline.event_kind, 'replay.requested'::hookline.event_kind, 'replay.cancelled'::hookline.event_kind, 'message.erased'::hookline.event_kind, 'backlog.expired'::hookline.event_kind, 'tenant.deleted'::hookline.event_kind])));


--
-- Name: idempotency_keys; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.idempotency_keys (
    tenant text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    message_id uuid NOT NULL,
    "timestamp" timestamp with time zone NOT NULL,
    accepted_at timestamp with time zone NOT NULL,
    fingerprint bytea NOT NULL,
    "position" bigint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.05', vacuum_truncate='false');


--
-- Name: leases; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.leases (
    partition smallint NOT NULL,
    node_id uuid,
    epoch bigint DEFAULT 0 NOT NULL
);


--
-- Name: log_head; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.log_head (
    only_row boolean DEFAULT true NOT NULL,
    CONSTRAINT log_head_only_row_check CHECK (only_row)
);


--
-- Name: migrations; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.migrations (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);


--
-- Name: migrations_id_seq; Type: SEQUENCE; Schema: hookline; Owner: -
--

ALTER TABLE hookline.migrations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME hookline.migrations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: nodes; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.nodes (
    id uuid NOT NULL,
    beat bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    delivers boolean NOT NULL,
    address text NOT NULL,
    member uuid DEFAULT gen_random_uuid() NOT NULL
);


--
-- Name: outbox_rows; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.outbox_rows (
    outbox uuid NOT NULL,
    message_id uuid NOT NULL,
    number bigint NOT NULL,
    stored boolean DEFAULT false NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', vacuum_truncate='false');


--
-- Name: payloads; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.payloads (
    message_id uuid NOT NULL,
    "position" bigint NOT NULL,
    idempotency_key text,
    ordering_key text,
    data bytea
)
WITH (autovacuum_vacuum_scale_factor='0.05', vacuum_truncate='false');
ALTER TABLE ONLY hookline.payloads ALTER COLUMN data SET COMPRESSION lz4;


--
-- Name: positions; Type: SEQUENCE; Schema: hookline; Owner: -
--

CREATE SEQUENCE hookline.positions
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: responses; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.responses (
    message bigint NOT NULL,
    "position" bigint NOT NULL,
    body bytea NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.05', vacuum_truncate='false');


--
-- Name: sealed; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.sealed (
    id uuid NOT NULL,
    owner uuid NOT NULL,
    bytes bytea NOT NULL
);


--
-- Name: sources; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.sources (
    id uuid NOT NULL,
    number bigint NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    settings jsonb NOT NULL
);


--
-- Name: sources_number_seq; Type: SEQUENCE; Schema: hookline; Owner: -
--

ALTER TABLE hookline.sources ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookline.sources_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: stats_offset; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.stats_offset (
    only_row boolean DEFAULT true NOT NULL,
    through bigint NOT NULL,
    CONSTRAINT stats_offset_only_row_check CHECK (only_row)
);


--
-- Name: tasks; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.tasks (
    "position" bigint NOT NULL,
    kind hookline.event_kind NOT NULL,
    endpoint_id uuid,
    first_cause bigint,
    last_cause bigint,
    message bigint,
    progress bigint DEFAULT 0 NOT NULL,
    queued bigint DEFAULT 0 NOT NULL,
    skipped bigint DEFAULT 0 NOT NULL,
    done boolean DEFAULT false NOT NULL
);


--
-- Name: tokens; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.tokens (
    id uuid NOT NULL,
    number bigint NOT NULL,
    hash bytea NOT NULL,
    tenant text COLLATE pg_catalog."C",
    scope text NOT NULL,
    name text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone,
    CONSTRAINT tokens_check CHECK (((tenant IS NOT NULL) OR (scope = 'publish'::text))),
    CONSTRAINT tokens_scope_check CHECK ((scope = ANY (ARRAY['publish'::text, 'read'::text, 'manage'::text])))
);


--
-- Name: tokens_number_seq; Type: SEQUENCE; Schema: hookline; Owner: -
--

ALTER TABLE hookline.tokens ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookline.tokens_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: verdict_facts; Type: VIEW; Schema: hookline; Owner: -
--

CREATE VIEW hookline.verdict_facts AS
 SELECT v.number,
    f.message,
    f.endpoint_id,
    f.cause,
    f.fact,
    f.moment,
    f.attempts
   FROM hookline.verdicts v,
    LATERAL ( SELECT d.message,
            d.endpoint_id,
            d.cause,
            (
                CASE
                    WHEN v.cancels THEN 'cancelled'::text
                    ELSE 'created'::text
                END)::hookline.delivery_fact AS fact,
            v.queued_at AS moment,
            0 AS attempts
           FROM UNNEST(v.messages, v.endpoint_ids, v.causes) d(message, endpoint_id, cause)
        UNION ALL
         SELECT h.message,
            h.endpoint_id,
            h.cause,
            'hastened'::hookline.delivery_fact,
            v.decided_at,
            h.attempts
           FROM jsonb_to_recordset(v.hastened) h(message bigint, endpoint_id uuid, cause bigint, attempts integer)) f;


--
-- Data for Name: backlog; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.backlog (endpoint_id, cause, message, message_id, lane, queued_at, due_at, attempts) FROM stdin;
01a2af12-f349-757b-88fd-0838cabc1bc9	3	3	01a2af12-f356-7ae1-96b9-3825f2fe682e	0	2026-12-25 21:19:44.470997+00	-infinity	{}
01a2af12-f349-757b-88fd-0838cabc1bc9	6	6	01a2af13-07e3-792c-92b2-63bae7b77ba0	-1711630792762423481	2026-12-25 21:19:49.733835+00	-infinity	{}
01a2af12-f349-757b-88fd-0838cabc1bc9	15	15	01a2af13-0c7d-72f2-8bbc-00c5707cade3	0	2026-12-25 21:19:50.909738+00	-infinity	{}
01a2af12-f349-757b-88fd-0838cabc1bc9	16	16	01a2af13-0c7e-7b61-8a0f-1df81ba2fda8	0	2026-12-25 21:19:50.911443+00	-infinity	{}
01a2af13-07d2-7e8e-83e2-93814fe26f59	16	16	01a2af13-0c7e-7b61-8a0f-1df81ba2fda8	0	2026-12-25 21:19:50.911443+00	2026-12-25 21:19:50.994929+00	{19,21}
01a2af13-07d2-7e8e-83e2-93814fe26f59	29	6	01a2af13-07e3-792c-92b2-63bae7b77ba0	-1711630792762423481	2026-12-25 21:19:50.990748+00	-infinity	{}
\.


--
-- Data for Name: carried_facts; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.carried_facts (message, endpoint_id, cause, fact, moment, attempts) FROM stdin;
3	01a2af12-f349-757b-88fd-0838cabc1bc9	3	created	\N	0
\.


--
-- Data for Name: endpoint_snapshots; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.endpoint_snapshots (id, through, created, version, resumed, created_at, updated_at, details, tenant, settings, circuit, last_success) FROM stdin;
01a2af12-f349-757b-88fd-0838cabc1bc9	3	1	1	1	2026-12-25 21:19:44.460121+00	2026-12-25 21:19:44.460121+00	01a2af12-f349-757f-856b-2f27a80176f8	acme	{"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "status": "paused", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "15s", "ordering": "strict", "signature": "hmac", "event_types": ["*"], "external_id": "waiting"}	{}	\N
\.


--
-- Data for Name: endpoints; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.endpoints (id, created, version, resumed, created_at, updated_at, details, tenant, settings, circuit) FROM stdin;
01a2af12-f349-757b-88fd-0838cabc1bc9	1	1	1	2026-12-25 21:19:44.460121+00	2026-12-25 21:19:44.460121+00	01a2af12-f349-757f-856b-2f27a80176f8	acme	{"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "status": "paused", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "15s", "ordering": "strict", "signature": "hmac", "event_types": ["*"], "external_id": "waiting"}	{}
01a2af13-07d2-7e8e-83e2-93814fe26f59	4	25	4	2026-12-25 21:19:49.717947+00	2026-12-25 21:19:50.949712+00	01a2af13-0ca5-742f-ad0d-1dbea9abf43f	acme	{"retry": {"schedule": ["10ms", "1h"], "stop_on_4xx": true, "disable_on_exhaustion": false}, "filter": "message.type != \\"ignored\\"", "format": "standard", "status": "disabled", "breaker": {"cooldown": "100ms", "failures": 0}, "timeout": "15s", "ordering": "best_effort", "signature": "ed25519", "event_types": ["*"], "disabled_reason": "manual"}	{"last_success": "2026-12-25T21:19:49.861510178Z", "failing_since": "2026-12-25T21:19:50.9121386Z"}
01a2af13-0cd6-7e20-bb32-e84139a45f9c	30	32	30	2026-12-25 21:19:50.999317+00	2026-12-25 21:19:51.003387+00	01a2af13-0cd6-7e24-aeb1-0acd6c32fca6	acme	{"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "status": "deleted", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "15s", "ordering": "best_effort", "signature": "hmac", "event_types": ["*"]}	{}
\.


--
-- Data for Name: events; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.events ("position", occurred_at, id, kind, version, endpoint_id, tenant, type, traceparent, "timestamp", lane, cause, message, queued_at, started_at, due_at, duration_us, result, number, status_code, error, data) FROM stdin;
3	2026-12-25 21:19:44.470997+00	01a2af12-f356-7ae1-96b9-3825f2fe682e	message.published	1	\N	acme	order.paid	\N	2026-12-25 21:19:44.470699+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
4	2026-12-25 21:19:49.717947+00	01a2af13-07d2-7e93-966d-a3c038130f37	endpoint.created	1	01a2af13-07d2-7e8e-83e2-93814fe26f59	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"details": "01a2af13-07d2-7e93-966d-a3c038130f37", "settings": {"retry": {"schedule": ["10ms", "1h"], "stop_on_4xx": true, "disable_on_exhaustion": false}, "filter": "message.type != \\"ignored\\"", "format": "standard", "status": "active", "breaker": {"cooldown": "100ms", "failures": 1}, "timeout": "15s", "ordering": "best_effort", "signature": "ed25519", "event_types": ["*"]}}
5	2026-12-25 21:19:49.717947+00	01a2af13-07d3-70c1-b51c-0c5b1b184dfa	message.published	1	\N	_system	endpoint.created	\N	2026-12-25 21:19:49.714956+00	-8884991869593258243	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
6	2026-12-25 21:19:49.733835+00	01a2af13-07e3-792c-92b2-63bae7b77ba0	message.published	1	\N	acme	order.paid	\N	2026-12-25 21:19:49.731579+00	-1711630792762423481	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
7	2026-12-25 21:19:49.755244+00	01a2af13-07e3-792c-92b2-63bae7b77ba0	attempt.finished	1	01a2af13-07d2-7e8e-83e2-93814fe26f59	\N	\N	\N	\N	\N	6	6	2026-12-25 21:19:49.733835+00	2026-12-25 21:19:49.752596+00	2026-12-25 21:19:49.764959+00	1738	pending	1	500	\N	{"cooldown": "100ms", "failures": 1, "open_until": "2026-12-25T21:19:49.854334911Z", "failing_since": "2026-12-25T21:19:49.754334911Z"}
8	2026-12-25 21:19:49.755244+00	01a2af13-07fa-7749-ac4f-2ead721ab74b	breaker.opened	1	01a2af13-07d2-7e8e-83e2-93814fe26f59	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"circuit": {"cooldown": "100ms", "failures": 1, "open_until": "2026-12-25T21:19:49.854334911Z", "failing_since": "2026-12-25T21:19:49.754334911Z"}}
9	2026-12-25 21:19:49.755244+00	01a2af13-07fa-7768-ae57-04987d807f5b	message.published	1	\N	_system	breaker.opened	\N	2026-12-25 21:19:49.754479+00	-8884991869593258243	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
10	2026-12-25 21:19:49.88805+00	01a2af13-07e3-792c-92b2-63bae7b77ba0	attempt.finished	1	01a2af13-07d2-7e8e-83e2-93814fe26f59	\N	\N	\N	\N	\N	6	6	2026-12-25 21:19:49.733835+00	2026-12-25 21:19:49.860769+00	\N	740	succeeded	2	200	\N	{"last_success": "2026-12-25T21:19:49.861510178Z"}
11	2026-12-25 21:19:49.88805+00	01a2af13-0865-7bde-a671-75127a167ae5	breaker.closed	1	01a2af13-07d2-7e8e-83e2-93814fe26f59	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"circuit": {"last_success": "2026-12-25T21:19:49.861510178Z"}}
12	2026-12-25 21:19:49.88805+00	01a2af13-0865-7c93-aa05-a9e4f091e251	message.published	1	\N	_system	breaker.closed	\N	2026-12-25 21:19:49.861779+00	-8884991869593258243	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
13	2026-12-25 21:19:49.902963+00	01a2af13-088e-7678-bdb9-f281028e5bb4	endpoint.updated	1	01a2af13-07d2-7e8e-83e2-93814fe26f59	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"details": "01a2af13-088e-7678-bdb9-f281028e5bb4", "settings": {"retry": {"schedule": ["10ms", "1h"], "stop_on_4xx": true, "disable_on_exhaustion": false}, "filter": "message.type != \\"ignored\\"", "format": "standard", "status": "active", "breaker": {"cooldown": "100ms", "failures": 0}, "timeout": "15s", "ordering": "best_effort", "signature": "ed25519", "event_types": ["*"]}}
14	2026-12-25 21:19:49.902963+00	01a2af13-088e-76cf-a237-95452e24ec9d	message.published	1	\N	_system	endpoint.updated	\N	2026-12-25 21:19:49.902425+00	-8884991869593258243	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
15	2026-12-25 21:19:50.909738+00	01a2af13-0c7d-72f2-8bbc-00c5707cade3	message.published	1	\N	acme	order.paid	\N	2026-12-25 21:19:50.909172+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
16	2026-12-25 21:19:50.911443+00	01a2af13-0c7e-7b61-8a0f-1df81ba2fda8	message.published	1	\N	acme	order.paid	\N	2026-12-25 21:19:50.910732+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
17	2026-12-25 21:19:50.912555+00	01a2af13-0c7d-72f2-8bbc-00c5707cade3	attempt.finished	1	01a2af13-07d2-7e8e-83e2-93814fe26f59	\N	\N	\N	\N	\N	15	15	2026-12-25 21:19:50.909738+00	2026-12-25 21:19:50.911597+00	\N	541	failed	1	404	\N	{"last_success": "2026-12-25T21:19:49.861510178Z", "failing_since": "2026-12-25T21:19:50.9121386Z"}
18	2026-12-25 21:19:50.912555+00	01a2af13-0c80-7457-83ba-b7739a10f0fe	message.published	1	\N	_system	delivery.failed	\N	2026-12-25 21:19:50.912235+00	-8884991869593258243	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
19	2026-12-25 21:19:50.914782+00	01a2af13-0c7e-7b61-8a0f-1df81ba2fda8	attempt.finished	1	01a2af13-07d2-7e8e-83e2-93814fe26f59	\N	\N	\N	\N	\N	16	16	2026-12-25 21:19:50.911443+00	2026-12-25 21:19:50.913669+00	2026-12-25 21:19:50.925008+00	605	pending	1	500	\N	{"last_success": "2026-12-25T21:19:49.861510178Z", "failing_since": "2026-12-25T21:19:50.9121386Z"}
20	2026-12-25 21:19:50.914782+00	01a2af13-0c80-7ee6-b316-3e7150bc7050	message.published	1	\N	acme	ignored	\N	2026-12-25 21:19:50.912965+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
21	2026-12-25 21:19:50.927567+00	01a2af13-0c7e-7b61-8a0f-1df81ba2fda8	attempt.finished	1	01a2af13-07d2-7e8e-83e2-93814fe26f59	\N	\N	\N	\N	\N	16	16	2026-12-25 21:19:50.911443+00	2026-12-25 21:19:50.926683+00	2026-12-25 22:24:18.107003+00	386	pending	2	500	\N	{"last_success": "2026-12-25T21:19:49.861510178Z", "failing_since": "2026-12-25T21:19:50.9121386Z"}
22	2026-12-25 21:19:50.936346+00	01a2af13-0c96-781c-8c79-178daf15ba84	message.erased	1	\N	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"message": 20, "message_id": "01a2af13-0c80-7ee6-b316-3e7150bc7050"}
23	2026-12-25 21:19:50.944826+00	01a2af13-0ca0-7585-b5c2-fd939eeb5588	endpoint.updated	1	01a2af13-07d2-7e8e-83e2-93814fe26f59	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"details": "01a2af13-0ca0-7585-b5c2-fd939eeb5588", "settings": {"retry": {"schedule": ["10ms", "1h"], "stop_on_4xx": true, "disable_on_exhaustion": false}, "filter": "message.type != \\"ignored\\"", "format": "standard", "status": "active", "breaker": {"cooldown": "100ms", "failures": 0}, "timeout": "15s", "ordering": "best_effort", "signature": "ed25519", "event_types": ["*"]}}
24	2026-12-25 21:19:50.944826+00	01a2af13-0ca0-75cc-b144-28766c303dc5	message.published	1	\N	_system	endpoint.updated	\N	2026-12-25 21:19:50.944363+00	-8884991869593258243	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
25	2026-12-25 21:19:50.949712+00	01a2af13-0ca5-742f-ad0d-1dbea9abf43f	endpoint.disabled	1	01a2af13-07d2-7e8e-83e2-93814fe26f59	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"details": "01a2af13-0ca5-742f-ad0d-1dbea9abf43f", "settings": {"retry": {"schedule": ["10ms", "1h"], "stop_on_4xx": true, "disable_on_exhaustion": false}, "filter": "message.type != \\"ignored\\"", "format": "standard", "status": "disabled", "breaker": {"cooldown": "100ms", "failures": 0}, "timeout": "15s", "ordering": "best_effort", "signature": "ed25519", "event_types": ["*"], "disabled_reason": "manual"}}
26	2026-12-25 21:19:50.949712+00	01a2af13-0ca5-746a-8537-9bb0d7fd21e8	message.published	1	\N	_system	endpoint.disabled	\N	2026-12-25 21:19:50.949275+00	-8884991869593258243	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
27	2026-12-25 21:19:50.963698+00	01a2af13-0cb1-7e34-be5b-910a27e09bb0	replay.requested	1	01a2af13-07d2-7e8e-83e2-93814fe26f59	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"replay": {"after": 2, "filter": "message.type != \\"ignored\\"", "select": "failed", "expected": 1, "subscribed": ["*"], "retained_since": "2026-12-25T21:19:44.470998Z"}}
28	2026-12-25 21:19:50.979799+00	01a2af13-0cc3-770a-aae0-bac20aa5c433	replay.cancelled	1	01a2af13-07d2-7e8e-83e2-93814fe26f59	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"last_cause": 27, "first_cause": 27}
29	2026-12-25 21:19:50.990748+00	01a2af13-0cce-7614-8901-53480338264b	replay.requested	1	01a2af13-07d2-7e8e-83e2-93814fe26f59	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"replay": {"after": 2, "filter": "message.type != \\"ignored\\"", "select": "all", "expected": 2, "messages": [6, 16], "subscribed": ["*"]}}
30	2026-12-25 21:19:50.999317+00	01a2af13-0cd6-7e24-aeb1-0acd6c32fca6	endpoint.created	1	01a2af13-0cd6-7e20-bb32-e84139a45f9c	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"details": "01a2af13-0cd6-7e24-aeb1-0acd6c32fca6", "settings": {"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "status": "active", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "15s", "ordering": "best_effort", "signature": "hmac", "event_types": ["*"]}}
31	2026-12-25 21:19:50.999317+00	01a2af13-0cd6-7e66-8f66-5c3321549021	message.published	1	\N	_system	endpoint.created	\N	2026-12-25 21:19:50.998928+00	6567431571723363207	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
32	2026-12-25 21:19:51.003387+00	01a2af13-0cdb-7104-b421-1759ebf5799c	endpoint.deleted	1	01a2af13-0cd6-7e20-bb32-e84139a45f9c	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"details": "01a2af13-0cd6-7e24-aeb1-0acd6c32fca6", "settings": {"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "status": "deleted", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "15s", "ordering": "best_effort", "signature": "hmac", "event_types": ["*"]}}
33	2026-12-25 21:19:51.003387+00	01a2af13-0cdb-7140-912f-52e46ea18528	message.published	1	\N	_system	endpoint.deleted	\N	2026-12-25 21:19:51.003068+00	6567431571723363207	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
35	2026-12-25 21:19:51.013094+00	01a2af13-0ce4-7c99-86e4-216e4cdde3ee	tenant.deleted	1	\N	former	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{}
\.


--
-- Data for Name: filter_errors; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.filter_errors (endpoint_id, count) FROM stdin;
\.


--
-- Data for Name: finished; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.finished (endpoint_id, cause, message, status, attempts) FROM stdin;
01a2af13-07d2-7e8e-83e2-93814fe26f59	6	6	succeeded	{7,10}
01a2af13-07d2-7e8e-83e2-93814fe26f59	15	15	failed	{17}
01a2af12-f349-757b-88fd-0838cabc1bc9	20	20	cancelled	{}
01a2af13-07d2-7e8e-83e2-93814fe26f59	27	15	cancelled	{}
\.


--
-- Data for Name: idempotency_keys; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.idempotency_keys (tenant, key, message_id, "timestamp", accepted_at, fingerprint, "position") FROM stdin;
acme	order-1	01a2af13-07e3-792c-92b2-63bae7b77ba0	2026-12-25 21:19:49.731579+00	2026-12-25 21:19:49.733835+00	\\x8b80b62057db042ae29a6bce22bded63afbb94c57e8ece4e3fd462413e9affa2	6
\.


--
-- Data for Name: leases; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.leases (partition, node_id, epoch) FROM stdin;
0	\N	2
1	\N	2
2	\N	2
3	\N	2
4	\N	2
5	\N	2
6	\N	2
7	\N	2
8	\N	2
9	\N	2
10	\N	2
11	\N	2
12	\N	2
13	\N	2
14	\N	2
15	\N	2
16	\N	2
\.


--
-- Data for Name: log_head; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.log_head (only_row) FROM stdin;
t
\.


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.migrations (id, version_id, is_applied, tstamp) FROM stdin;
1	0	t	2026-12-25 21:19:44.255143
2	1	t	2026-12-25 21:19:44.260301
3	2	t	2026-12-25 21:19:44.272197
4	3	t	2026-12-25 21:19:44.284029
5	4	t	2026-12-25 21:19:44.286504
6	5	t	2026-12-25 21:19:44.289554
7	6	t	2026-12-25 21:19:44.292369
8	7	t	2026-12-25 21:19:44.298495
9	8	t	2026-12-25 21:19:44.304683
10	9	t	2026-12-25 21:19:44.309118
\.


--
-- Data for Name: nodes; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.nodes (id, beat, expires_at, delivers, address, member) FROM stdin;
\.


--
-- Data for Name: outbox_rows; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.outbox_rows (outbox, message_id, number, stored) FROM stdin;
\.


--
-- Data for Name: payloads; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.payloads (message_id, "position", idempotency_key, ordering_key, data) FROM stdin;
01a2af12-f356-7ae1-96b9-3825f2fe682e	3	\N	\N	\\x7b7d
01a2af13-07d3-70c1-b51c-0c5b1b184dfa	5	\N	ep_01maqh61yjft787rmkg57y4vts	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6171683631796a6674373837726d6b6735377934767473222c22737461747573223a22616374697665227d
01a2af13-07e3-792c-92b2-63bae7b77ba0	6	order-1	customer-1	\\x7b22746f74616c223a20312e31302c2020226e6f7465223a223cc3bc3e227d
01a2af13-07fa-7768-ae57-04987d807f5b	9	\N	ep_01maqh61yjft787rmkg57y4vts	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6171683631796a6674373837726d6b6735377934767473222c22737461747573223a22616374697665227d
01a2af13-0865-7c93-aa05-a9e4f091e251	12	\N	ep_01maqh61yjft787rmkg57y4vts	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6171683631796a6674373837726d6b6735377934767473222c22737461747573223a22616374697665227d
01a2af13-088e-76cf-a237-95452e24ec9d	14	\N	ep_01maqh61yjft787rmkg57y4vts	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6171683631796a6674373837726d6b6735377934767473222c22737461747573223a22616374697665227d
01a2af13-0c7d-72f2-8bbc-00c5707cade3	15	\N	\N	\\x7b7d
01a2af13-0c7e-7b61-8a0f-1df81ba2fda8	16	\N	\N	\\x7b7d
01a2af13-0c80-7457-83ba-b7739a10f0fe	18	\N	ep_01maqh61yjft787rmkg57y4vts	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6171683631796a6674373837726d6b6735377934767473222c2264656c69766572795f6964223a22646c765f303030303030303030303030377237726d6b6735377934767473222c226d6573736167655f6964223a226d73675f30316d617168363333786562733871663030726e723773626633222c226d6573736167655f74797065223a226f726465722e70616964222c22617474656d707473223a312c227374617475735f636f6465223a3430347d
01a2af13-0c80-7ee6-b316-3e7150bc7050	20	\N	\N	\N
01a2af13-0ca0-75cc-b144-28766c303dc5	24	\N	ep_01maqh61yjft787rmkg57y4vts	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6171683631796a6674373837726d6b6735377934767473222c22737461747573223a22616374697665227d
01a2af13-0ca5-746a-8537-9bb0d7fd21e8	26	\N	ep_01maqh61yjft787rmkg57y4vts	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6171683631796a6674373837726d6b6735377934767473222c22737461747573223a2264697361626c6564222c2264697361626c65645f726561736f6e223a226d616e75616c227d
01a2af13-0cd6-7e66-8f66-5c3321549021	31	\N	ep_01maqh636pfrgbpcq884wt8qww	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6171683633367066726762706371383834777438717777222c22737461747573223a22616374697665227d
01a2af13-0cdb-7140-912f-52e46ea18528	33	\N	ep_01maqh636pfrgbpcq884wt8qww	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6171683633367066726762706371383834777438717777222c22737461747573223a2264656c65746564227d
\.


--
-- Data for Name: responses; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.responses (message, "position", body) FROM stdin;
6	7	\\x736f727279
\.


--
-- Data for Name: retention; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.retention (only_row, "position", occurred_at, verdict, keys_through) FROM stdin;
t	3	2026-12-25 21:19:44.470997+00	2	-infinity
\.


--
-- Data for Name: sealed; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.sealed (id, owner, bytes) FROM stdin;
00000000-0000-0000-0000-000000000000	00000000-0000-0000-0000-000000000000	\\x01fc675fbc2c11b67d25034160c735523284f125b664bd9f5e5543c6cc140a46b3
01a2af12-f349-757f-856b-2f27a80176f8	01a2af12-f349-757b-88fd-0838cabc1bc9	\\x01fc675fbc6b1acf935d751ac659c340d75b146f490255556429a3cc8664f8aa6bcb448f869d405cfef10a9f9a2b9abcde4758523eb4a1843bd43f0dcdb8976587a5c2e493c14d22c347d498df32da19e7bfac0ffa82d7e61cf0b295ae659c8b8c11264a9b7e4fc3caae38916b61af0bcfaec3ca4c7d922b51c6012b9eb28685f50e81ca682f4f977ee79a5a35db507a4a0c5b2cb53e028e7d95ac28aaee64c2f15413e56159
01a2af13-07d2-7e93-966d-a3c038130f37	01a2af13-07d2-7e8e-83e2-93814fe26f59	\\x01fc675fbc3e38a822aefa9c35e78e23cf6c3500124a25e1ebbda89e3bbab8959209638963530c4f84aadb7bc3ed87c51956f2e85471d8a9e7842696f2af378552044117e6d3dc4270241cef38266db94697b5969a21a87986043862230d00dcaab71db77adf275689873c5176118da0b25fa7a1fbe8d9a538bffcf8329eaa0f12257e7f3b35d0c4c9d7c1d67fd4a04367d65a06db261b20b09e624ca6bb361a38045f96a890d5536a3acc
01a2af13-088e-7678-bdb9-f281028e5bb4	01a2af13-07d2-7e8e-83e2-93814fe26f59	\\x01fc675fbcd6127a40d2c24e92b7aa8a9795acbfbe810b0c44e86d630230eb199cdedd82c561b68670658e5c7eee6f1eca3f65ee89e1130a056514f0fedfcf9d7800e87cac38842e56724a47953ed1331d53e18bca566b8435087d6b5f8681d395b09bb721a652c3b8fed1bc588dcb88c04b7df7748cd1b4c29743d601bddd055b884ee1da221a9ad3f08b58de5f90b79fed0884fdfb719e3d3e6f60fb100fbd74035eed4feae7451e889c
01a2af13-0ca0-7585-b5c2-fd939eeb5588	01a2af13-07d2-7e8e-83e2-93814fe26f59	\\x01fc675fbc9404e3b331f52707886bdc5db9626c631e42ff1648f9f94d8881e5bfab67b98bec54cb3548e206adc80ef4c46b7bff472934f05563b071ea2300a31c6508ff07590ab6022509e5d9cff44fe64572579acb6f18727d9e900fd2bdf17178a30560b5c740351f5a8fbef84e3fc3e05bd96fdbdf9c55ae69a53687dfdbf490a70aaabecba82fec1dae0afa23422fbf9fbf1b4e903b4ccbf86bc7a7a15c60e4ba8a40ac6f85967e1300d99a1f5b6b42d3019abd7d72f5c9628e4fb805684f0c1c79e34afd202569e88ecbd7c23fc6600d259c74454e2bc3a27bbafaedc040acb688cf4ef0f25dead4ff5ad15d275784240d401f078dd46bf9b92e58a6437102f8b70532e15e33a294e91f83a04294db19a8b08a9135064eaabcbd81f7dd
01a2af13-0ca5-742f-ad0d-1dbea9abf43f	01a2af13-07d2-7e8e-83e2-93814fe26f59	\\x01fc675fbc20d5d569f776459e5526466fac6a1b6ed1b6c222612139b3efb08c910428671d37054adbbae2ed9d22c54332c8b9c1bce4b0f1a8c74b02299329d6553e6cd4ec5d08ab31d4fc7c87a8d1c81b769e8049ef2cd339bf93e5a43bf9ee15282173ffc01e97bfbd41c70eaf6a3bbc4bf64e1661df322b434ab5aa173698563324f7e404074c91792fcb75daab40fa0229e8fdd7ee88f2224088fd51780b4d7abc3c1a8d0e1f6d352157f87b9b403e9851db9058b2758857c050a466481964926b07d81c72498c124ba11660be3e73a73b888fb89ff47b3ad2ef02ac8fda0111d430deec2689f80a0b81441f19979aa954f273122407711c31dee703c218f7fd7ad203260744c5855f9666912134383ae00e4a53352ad0ce88acab0cc14d
01a2af13-0cd6-7e24-aeb1-0acd6c32fca6	01a2af13-0cd6-7e20-bb32-e84139a45f9c	\\x01fc675fbc2ee2ba31116f268a7eb18b878c4e010ce61c2894b1517f96b94acb6306891c0bd1b5e6cd8b252c623d6e442055230ec96f7e9cabbd62fa3ac2bd1fd5e35d5db42b9a272e23016859bab2f5fb676e5d6ac5c8cc30a00bd038b7bf47a8f5ed5a6cb7a6eecf4fd50a4a69c4aeff68fc7557bb02ad7bc8e3c201d7c7
01a2af13-0d01-7262-882b-c17a8eab3121	01a2af13-0d01-7262-882b-c17a8eab3121	\\x01fc675fbcb44190d79a2fcc143c4b31274cd4af6acd04153773f9b0a37ee455a7f5b4221d0750f8a03777cfd7e23100fb3ad3ba28cce06ecc
\.


--
-- Data for Name: sources; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.sources (id, number, version, created_at, updated_at, tenant, settings) FROM stdin;
01a2af13-0d01-7262-882b-c17a8eab3121	1	1	2026-12-25 21:19:51.041762+00	2026-12-25 21:19:51.041762+00	acme	{"name": "shop", "type": "shop", "scheme": "token"}
\.


--
-- Data for Name: stats; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.stats (tenant, endpoint_id, minutes, start, messages, attempts, succeeded, failed_deliveries, latency, duration) FROM stdin;
acme	01a2af13-07d2-7e8e-83e2-93814fe26f59	1	2026-12-25 21:19:00+00	0	5	1	1	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000001000000000000000000000002000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
_system	00000000-0000-0000-0000-000000000000	1	2026-12-25 21:19:00+00	9	0	0	0	0	0
acme	01a2af13-07d2-7e8e-83e2-93814fe26f59	60	2026-12-25 21:00:00+00	0	5	1	1	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000001000000000000000000000002000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
	00000000-0000-0000-0000-000000000000	1	2026-12-25 21:19:00+00	5	5	1	1	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000001000000000000000000000002000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
acme	00000000-0000-0000-0000-000000000000	60	2026-12-25 21:00:00+00	5	5	1	1	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000001000000000000000000000002000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
_system	00000000-0000-0000-0000-000000000000	60	2026-12-25 21:00:00+00	9	0	0	0	0	0
	00000000-0000-0000-0000-000000000000	60	2026-12-25 21:00:00+00	5	5	1	1	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000001000000000000000000000002000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
acme	00000000-0000-0000-0000-000000000000	1	2026-12-25 21:19:00+00	5	5	1	1	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000001000000000000000000000002000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
\.


--
-- Data for Name: stats_offset; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.stats_offset (only_row, through) FROM stdin;
t	35
\.


--
-- Data for Name: tasks; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.tasks ("position", kind, endpoint_id, first_cause, last_cause, message, progress, queued, skipped, done) FROM stdin;
22	message.erased	\N	\N	\N	20	0	0	0	t
27	replay.requested	01a2af13-07d2-7e8e-83e2-93814fe26f59	\N	\N	\N	20	1	0	t
28	replay.cancelled	01a2af13-07d2-7e8e-83e2-93814fe26f59	27	27	\N	0	0	0	t
29	replay.requested	01a2af13-07d2-7e8e-83e2-93814fe26f59	\N	\N	\N	16	2	0	t
32	endpoint.deleted	01a2af13-0cd6-7e20-bb32-e84139a45f9c	0	32	\N	0	0	0	t
35	tenant.deleted	\N	\N	\N	\N	0	0	0	t
\.


--
-- Data for Name: tokens; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.tokens (id, number, hash, tenant, scope, name, created_at, expires_at) FROM stdin;
01a2af13-0cfd-77cb-a29b-a3cb76d56712	1	\\xa4339359ea4ccd5fb2ad07c2697340f6348f83463e40bf0bf72cfbf1c4021bd1	acme	read		2026-12-25 21:19:51.0375+00	\N
\.


--
-- Data for Name: verdicts; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.verdicts (number, through, decided_at, cancels, endpoint_ids, causes, messages, task, progress, skipped, done, queued_at, named, hastened, woken, fan_out) FROM stdin;
2	3	2026-12-25 21:19:44.473017+00	f	{01a2af12-f349-757b-88fd-0838cabc1bc9}	{3}	{3}	\N	\N	\N	\N	\N	0	\N	{}	\N
3	5	2026-12-25 21:19:49.726814+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{}	\N
4	6	2026-12-25 21:19:49.738961+00	f	{01a2af12-f349-757b-88fd-0838cabc1bc9,01a2af13-07d2-7e8e-83e2-93814fe26f59}	{6,6}	{6,6}	\N	\N	\N	\N	\N	0	\N	{}	{"acme": 62}
5	9	2026-12-25 21:19:49.765247+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{}	\N
6	12	2026-12-25 21:19:49.894341+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{}	\N
7	14	2026-12-25 21:19:49.905296+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{}	\N
8	15	2026-12-25 21:19:50.911052+00	f	{01a2af12-f349-757b-88fd-0838cabc1bc9,01a2af13-07d2-7e8e-83e2-93814fe26f59}	{15,15}	{15,15}	\N	\N	\N	\N	\N	0	\N	{}	{"acme": 4}
9	16	2026-12-25 21:19:50.912887+00	f	{01a2af12-f349-757b-88fd-0838cabc1bc9,01a2af13-07d2-7e8e-83e2-93814fe26f59}	{16,16}	{16,16}	\N	\N	\N	\N	\N	0	\N	{}	\N
10	18	2026-12-25 21:19:50.914933+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{}	\N
11	20	2026-12-25 21:19:50.915994+00	f	{01a2af12-f349-757b-88fd-0838cabc1bc9}	{20}	{20}	\N	\N	\N	\N	\N	0	\N	{}	\N
12	22	2026-12-25 21:19:50.938486+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{}	\N
13	22	2026-12-25 21:19:50.940432+00	t	{01a2af12-f349-757b-88fd-0838cabc1bc9}	{20}	{20}	22	\N	\N	t	\N	0	\N	{}	\N
14	26	2026-12-25 21:19:50.957714+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{}	\N
15	27	2026-12-25 21:19:50.96778+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{01a2af13-07d2-7e8e-83e2-93814fe26f59}	\N
16	27	2026-12-25 21:19:50.973712+00	f	{01a2af13-07d2-7e8e-83e2-93814fe26f59}	{27}	{15}	27	20	0	t	2026-12-25 21:19:50.963698+00	0	\N	{01a2af13-07d2-7e8e-83e2-93814fe26f59}	\N
17	28	2026-12-25 21:19:50.981176+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{}	\N
18	28	2026-12-25 21:19:50.982577+00	t	{01a2af13-07d2-7e8e-83e2-93814fe26f59}	{27}	{15}	28	\N	\N	t	\N	0	\N	{}	\N
19	29	2026-12-25 21:19:50.991802+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{01a2af13-07d2-7e8e-83e2-93814fe26f59}	\N
20	29	2026-12-25 21:19:50.994929+00	f	{01a2af13-07d2-7e8e-83e2-93814fe26f59}	{29}	{6}	29	16	0	t	2026-12-25 21:19:50.990748+00	1	[{"cause": 16, "message": 16, "attempts": 2, "endpoint_id": "01a2af13-07d2-7e8e-83e2-93814fe26f59"}]	{01a2af13-07d2-7e8e-83e2-93814fe26f59}	\N
21	31	2026-12-25 21:19:51.001847+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{}	\N
22	33	2026-12-25 21:19:51.004735+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{}	\N
23	33	2026-12-25 21:19:51.006381+00	t	{}	{}	{}	32	\N	\N	t	\N	0	\N	{}	\N
24	34	2026-12-25 21:19:51.011178+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{}	\N
25	35	2026-12-25 21:19:51.014681+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{}	\N
26	35	2026-12-25 21:19:51.035259+00	f	{}	{}	{}	35	0	0	t	\N	0	\N	{}	\N
\.


--
-- Name: migrations_id_seq; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.migrations_id_seq', 10, true);


--
-- Name: positions; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.positions', 35, true);


--
-- Name: sources_number_seq; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.sources_number_seq', 1, true);


--
-- Name: tokens_number_seq; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.tokens_number_seq', 1, true);


--
-- Name: backlog backlog_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.backlog
    ADD CONSTRAINT backlog_pkey PRIMARY KEY (message, endpoint_id, cause);


--
-- Name: endpoint_snapshots endpoint_snapshots_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.endpoint_snapshots
    ADD CONSTRAINT endpoint_snapshots_pkey PRIMARY KEY (id);


--
-- Name: endpoints endpoints_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.endpoints
    ADD CONSTRAINT endpoints_pkey PRIMARY KEY (id);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.events
    ADD CONSTRAINT events_pkey PRIMARY KEY ("position");


--
-- Name: filter_errors filter_errors_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.filter_errors
    ADD CONSTRAINT filter_errors_pkey PRIMARY KEY (endpoint_id);


--
-- Name: finished finished_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.finished
    ADD CONSTRAINT finished_pkey PRIMARY KEY (message, endpoint_id, cause);


--
-- Name: idempotency_keys idempotency_keys_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.idempotency_keys
    ADD CONSTRAINT idempotency_keys_pkey PRIMARY KEY (tenant, key);


--
-- Name: leases leases_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (partition);


--
-- Name: log_head log_head_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.log_head
    ADD CONSTRAINT log_head_pkey PRIMARY KEY (only_row);


--
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);


--
-- Name: nodes nodes_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (id);


--
-- Name: outbox_rows outbox_rows_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.outbox_rows
    ADD CONSTRAINT outbox_rows_pkey PRIMARY KEY (outbox, message_id);


--
-- Name: payloads payloads_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.payloads
    ADD CONSTRAINT payloads_pkey PRIMARY KEY (message_id);


--
-- Name: responses responses_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.responses
    ADD CONSTRAINT responses_pkey PRIMARY KEY (message, "position");


--
-- Name: retention retention_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.retention
    ADD CONSTRAINT retention_pkey PRIMARY KEY (only_row);


--
-- Name: sealed sealed_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.sealed
    ADD CONSTRAINT sealed_pkey PRIMARY KEY (id);


--
-- Name: sources sources_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (id);


--
-- Name: stats_offset stats_offset_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.stats_offset
    ADD CONSTRAINT stats_offset_pkey PRIMARY KEY (only_row);


--
-- Name: stats stats_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.stats
    ADD CONSTRAINT stats_pkey PRIMARY KEY (tenant, endpoint_id, minutes, start);


--
-- Name: tasks tasks_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY ("position");


--
-- Name: tokens tokens_hash_key; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);


--
-- Name: tokens tokens_number_key; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.tokens
    ADD CONSTRAINT tokens_number_key UNIQUE (number);


--
-- Name: tokens tokens_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);


--
-- Name: verdicts verdicts_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.verdicts
    ADD CONSTRAINT verdicts_pkey PRIMARY KEY (number);


--
-- Name: backlog_by_due; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX backlog_by_due ON hookline.backlog USING btree (endpoint_id, due_at, cause, message) WHERE (due_at IS NOT NULL);


--
-- Name: backlog_by_lane; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX backlog_by_lane ON hookline.backlog USING btree (endpoint_id, lane, cause, message) WHERE (lane <> 0);


--
-- Name: backlog_in_order; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX backlog_in_order ON hookline.backlog USING btree (endpoint_id, cause, message);


--
-- Name: carried_facts_of_message; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX carried_facts_of_message ON hookline.carried_facts USING btree (message);


--
-- Name: changes; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX changes ON hookline.events USING btree ("position") WHERE (kind > 'attempt.finished'::hookline.event_kind);


--
-- Name: changes_by_id; Type: INDEX; Schema: hookline; Owner: -
--

CREATE UNIQUE INDEX changes_by_id ON hookline.events USING btree (id) WHERE (kind > 'attempt.finished'::hookline.event_kind);


--
-- Name: changes_of_endpoint; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX changes_of_endpoint ON hookline.events USING btree (endpoint_id, "position") WHERE (kind > 'attempt.finished'::hookline.event_kind);


--
-- Name: changes_of_tenant; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX changes_of_tenant ON hookline.events USING btree (tenant, "position") WHERE ((kind > 'attempt.finished'::hookline.event_kind) AND (endpoint_id IS NULL));


--
-- Name: endpoints_by_age; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX endpoints_by_age ON hookline.endpoints USING btree (created);


--
-- Name: endpoints_by_external_id; Type: INDEX; Schema: hookline; Owner: -
--

CREATE UNIQUE INDEX endpoints_by_external_id ON hookline.endpoints USING btree (tenant, external_id) WHERE ((external_id IS NOT NULL) AND (status <> 'deleted'::text));


--
-- Name: endpoints_disabled; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX endpoints_disabled ON hookline.endpoints USING btree (id) WHERE (status = 'disabled'::text);


--
-- Name: endpoints_of_tenant; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX endpoints_of_tenant ON hookline.endpoints USING btree (tenant, created);


--
-- Name: events_of_endpoint; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX events_of_endpoint ON hookline.events USING btree (endpoint_id, "position") WHERE (endpoint_id IS NOT NULL);


--
-- Name: events_of_tenant; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX events_of_tenant ON hookline.events USING btree (tenant, "position") WHERE (kind = 'message.published'::hookline.event_kind);


--
-- Name: events_with_circuit; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX events_with_circuit ON hookline.events USING btree (endpoint_id, "position") WHERE ((result IS NOT NULL) AND (data IS NOT NULL));


--
-- Name: finished_in_order; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX finished_in_order ON hookline.finished USING btree (endpoint_id, cause, message);


--
-- Name: finished_unsuccessful; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX finished_unsuccessful ON hookline.finished USING btree (endpoint_id, status, cause, message) WHERE (status <> 'succeeded'::hookline.delivery_status);


--
-- Name: idempotency_keys_by_age; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX idempotency_keys_by_age ON hookline.idempotency_keys USING btree (accepted_at);


--
-- Name: sealed_by_key; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX sealed_by_key ON hookline.sealed USING btree (SUBSTRING(bytes FROM 1 FOR 5));


--
-- Name: sealed_of_owner; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX sealed_of_owner ON hookline.sealed USING btree (owner);


--
-- Name: snapshots_of_deleted; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX snapshots_of_deleted ON hookline.endpoint_snapshots USING btree (id) WHERE ((settings ->> 'status'::text) = 'deleted'::text);


--
-- Name: sources_of_tenant; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX sources_of_tenant ON hookline.sources USING btree (tenant, number);


--
-- Name: tasks_cancelling; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX tasks_cancelling ON hookline.tasks USING btree (endpoint_id, first_cause) WHERE (first_cause IS NOT NULL);


--
-- Name: tasks_open; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX tasks_open ON hookline.tasks USING btree (endpoint_id, "position") WHERE (NOT done);


--
-- Name: tenant_deletions; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX tenant_deletions ON hookline.events USING btree (tenant, "position") WHERE (kind = 'tenant.deleted'::hookline.event_kind);


--
-- Name: tokens_by_expiry; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX tokens_by_expiry ON hookline.tokens USING btree (expires_at) WHERE (expires_at IS NOT NULL);


--
-- Name: tokens_of_tenant; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX tokens_of_tenant ON hookline.tokens USING btree (tenant, number);


--
-- Name: payloads note_stored_outbox_rows; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER note_stored_outbox_rows BEFORE DELETE OR TRUNCATE ON hookline.payloads FOR EACH STATEMENT EXECUTE FUNCTION hookline.note_stored_outbox_rows();


--
-- Name: events subtract_stats; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER subtract_stats AFTER DELETE ON hookline.events REFERENCING OLD TABLE AS deleted_events FOR EACH STATEMENT EXECUTE FUNCTION hookline.subtract_stats();


--
-- Name: leases leases_node_id_fkey; Type: FK CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.leases
    ADD CONSTRAINT leases_node_id_fkey FOREIGN KEY (node_id) REFERENCES hookline.nodes(id) ON DELETE SET NULL;


--
-- PostgreSQL database dump complete
--


