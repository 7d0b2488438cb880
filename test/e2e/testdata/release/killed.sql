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
01a2bff4-d512-7669-bc05-7eb3f918e92f	13	13	01a2bff4-d553-7772-8953-706efc0f458a	0	2026-12-29 04:00:23.379917+00	-infinity	{}
01a2bff4-d512-7669-bc05-7eb3f918e92f	14	14	01a2bff4-d553-7774-8c9e-2e01f55690ef	0	2026-12-29 04:00:23.379917+00	-infinity	{}
01a2bff4-d512-7669-bc05-7eb3f918e92f	15	15	01a2bff4-d553-7775-8511-9491f7efa6a4	0	2026-12-29 04:00:23.379917+00	-infinity	{}
01a2bff4-d512-7669-bc05-7eb3f918e92f	16	16	01a2bff4-d553-7776-a82f-eedfd2858fac	0	2026-12-29 04:00:23.379917+00	-infinity	{}
01a2bff4-d512-7669-bc05-7eb3f918e92f	17	17	01a2bff4-d553-7777-b529-cd374e4625dc	0	2026-12-29 04:00:23.379917+00	-infinity	{}
01a2bff4-d512-7669-bc05-7eb3f918e92f	18	18	01a2bff4-d553-7778-a621-9339657811f0	0	2026-12-29 04:00:23.379917+00	-infinity	{}
01a2bff4-d512-7669-bc05-7eb3f918e92f	19	19	01a2bff4-d553-7779-8b93-0ed4c09e778a	0	2026-12-29 04:00:23.379917+00	-infinity	{}
01a2bff4-d512-7669-bc05-7eb3f918e92f	20	20	01a2bff4-d553-777a-b804-ff9c2498395c	0	2026-12-29 04:00:23.379917+00	-infinity	{}
01a2bff4-d512-7669-bc05-7eb3f918e92f	21	21	01a2bff4-d553-777b-a143-3d7cdc2ff94d	0	2026-12-29 04:00:23.379917+00	-infinity	{}
01a2bff4-d512-7669-bc05-7eb3f918e92f	22	22	01a2bff4-d553-777c-a8f6-27c136cc7d83	0	2026-12-29 04:00:23.379917+00	-infinity	{}
\.


--
-- Data for Name: carried_facts; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.carried_facts (message, endpoint_id, cause, fact, moment, attempts) FROM stdin;
\.


--
-- Data for Name: endpoint_snapshots; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.endpoint_snapshots (id, through, created, version, resumed, created_at, updated_at, details, tenant, settings, circuit, last_success) FROM stdin;
\.


--
-- Data for Name: endpoints; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.endpoints (id, created, version, resumed, created_at, updated_at, details, tenant, settings, circuit) FROM stdin;
01a2bff4-d512-7669-bc05-7eb3f918e92f	1	33	1	2026-12-29 04:00:23.317933+00	2026-12-29 04:00:23.535266+00	01a2bff4-d5ee-788e-8ee3-3e447bc05ae2	acme	{"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "status": "paused", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "30s", "ordering": "strict", "signature": "hmac", "event_types": ["*"]}	{}
01a2bff4-d604-7b59-8532-08e519201cad	45	45	45	2026-12-29 04:00:23.557582+00	2026-12-29 04:00:23.557582+00	01a2bff4-d604-7b76-8287-3d60db0297b4	acme	{"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "status": "paused", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "15s", "ordering": "strict", "signature": "hmac", "event_types": ["*"]}	{}
\.


--
-- Data for Name: events; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.events ("position", occurred_at, id, kind, version, endpoint_id, tenant, type, traceparent, "timestamp", lane, cause, message, queued_at, started_at, due_at, duration_us, result, number, status_code, error, data) FROM stdin;
1	2026-12-29 04:00:23.317933+00	01a2bff4-d512-766c-b29e-acd148e46905	endpoint.created	1	01a2bff4-d512-7669-bc05-7eb3f918e92f	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"details": "01a2bff4-d512-766c-b29e-acd148e46905", "settings": {"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "status": "active", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "30s", "ordering": "strict", "signature": "hmac", "event_types": ["*"]}}
2	2026-12-29 04:00:23.317933+00	01a2bff4-d512-7752-b641-ebf929a6ba30	message.published	1	\N	_system	endpoint.created	\N	2026-12-29 04:00:23.314422+00	-7083578885698442055	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
3	2026-12-29 04:00:23.377629+00	01a2bff4-d54d-7194-95c3-980f01c8a492	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.373064+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
4	2026-12-29 04:00:23.377629+00	01a2bff4-d54d-7197-bbac-1ce68cb850ab	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.373064+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
5	2026-12-29 04:00:23.377629+00	01a2bff4-d54d-7198-b556-a384cb77d000	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.373064+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
6	2026-12-29 04:00:23.377629+00	01a2bff4-d54d-719a-88c1-9610e66995db	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.373064+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
7	2026-12-29 04:00:23.377629+00	01a2bff4-d54d-719b-bd26-fee12781f34b	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.373064+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
8	2026-12-29 04:00:23.377629+00	01a2bff4-d54d-719c-83ed-1b038752a424	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.373064+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
9	2026-12-29 04:00:23.377629+00	01a2bff4-d54d-719d-8b77-c483e183ee8f	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.373064+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
10	2026-12-29 04:00:23.377629+00	01a2bff4-d54d-719e-a07e-7732718e60b7	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.373064+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
11	2026-12-29 04:00:23.377629+00	01a2bff4-d54d-719f-b42b-bf5de6e46cef	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.373064+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
12	2026-12-29 04:00:23.377629+00	01a2bff4-d54d-71a0-91a3-ba0b358c4fb9	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.373064+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
13	2026-12-29 04:00:23.379917+00	01a2bff4-d553-7772-8953-706efc0f458a	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.379456+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
14	2026-12-29 04:00:23.379917+00	01a2bff4-d553-7774-8c9e-2e01f55690ef	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.379456+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
15	2026-12-29 04:00:23.379917+00	01a2bff4-d553-7775-8511-9491f7efa6a4	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.379456+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
16	2026-12-29 04:00:23.379917+00	01a2bff4-d553-7776-a82f-eedfd2858fac	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.379456+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
17	2026-12-29 04:00:23.379917+00	01a2bff4-d553-7777-b529-cd374e4625dc	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.379456+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
18	2026-12-29 04:00:23.379917+00	01a2bff4-d553-7778-a621-9339657811f0	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.379456+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
19	2026-12-29 04:00:23.379917+00	01a2bff4-d553-7779-8b93-0ed4c09e778a	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.379456+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
20	2026-12-29 04:00:23.379917+00	01a2bff4-d553-777a-b804-ff9c2498395c	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.379456+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
21	2026-12-29 04:00:23.379917+00	01a2bff4-d553-777b-a143-3d7cdc2ff94d	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.379456+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
22	2026-12-29 04:00:23.379917+00	01a2bff4-d553-777c-a8f6-27c136cc7d83	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.379456+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
23	2026-12-29 04:00:23.461213+00	01a2bff4-d54d-7194-95c3-980f01c8a492	attempt.finished	1	01a2bff4-d512-7669-bc05-7eb3f918e92f	\N	\N	\N	\N	\N	3	3	2026-12-29 04:00:23.377629+00	2026-12-29 04:00:23.434392+00	\N	705	succeeded	1	200	\N	\N
24	2026-12-29 04:00:23.461213+00	01a2bff4-d54d-7197-bbac-1ce68cb850ab	attempt.finished	1	01a2bff4-d512-7669-bc05-7eb3f918e92f	\N	\N	\N	\N	\N	4	4	2026-12-29 04:00:23.377629+00	2026-12-29 04:00:23.435215+00	\N	1555	succeeded	1	200	\N	\N
25	2026-12-29 04:00:23.461213+00	01a2bff4-d54d-7198-b556-a384cb77d000	attempt.finished	1	01a2bff4-d512-7669-bc05-7eb3f918e92f	\N	\N	\N	\N	\N	5	5	2026-12-29 04:00:23.377629+00	2026-12-29 04:00:23.436823+00	\N	2543	succeeded	1	200	\N	\N
26	2026-12-29 04:00:23.461213+00	01a2bff4-d54d-719a-88c1-9610e66995db	attempt.finished	1	01a2bff4-d512-7669-bc05-7eb3f918e92f	\N	\N	\N	\N	\N	6	6	2026-12-29 04:00:23.377629+00	2026-12-29 04:00:23.439441+00	\N	1829	succeeded	1	200	\N	\N
27	2026-12-29 04:00:23.461213+00	01a2bff4-d54d-719b-bd26-fee12781f34b	attempt.finished	1	01a2bff4-d512-7669-bc05-7eb3f918e92f	\N	\N	\N	\N	\N	7	7	2026-12-29 04:00:23.377629+00	2026-12-29 04:00:23.441336+00	\N	3658	succeeded	1	200	\N	\N
28	2026-12-29 04:00:23.461213+00	01a2bff4-d54d-719c-83ed-1b038752a424	attempt.finished	1	01a2bff4-d512-7669-bc05-7eb3f918e92f	\N	\N	\N	\N	\N	8	8	2026-12-29 04:00:23.377629+00	2026-12-29 04:00:23.445068+00	\N	6234	succeeded	1	200	\N	\N
29	2026-12-29 04:00:23.461213+00	01a2bff4-d54d-719d-8b77-c483e183ee8f	attempt.finished	1	01a2bff4-d512-7669-bc05-7eb3f918e92f	\N	\N	\N	\N	\N	9	9	2026-12-29 04:00:23.377629+00	2026-12-29 04:00:23.451403+00	\N	382	succeeded	1	200	\N	\N
30	2026-12-29 04:00:23.461213+00	01a2bff4-d54d-719e-a07e-7732718e60b7	attempt.finished	1	01a2bff4-d512-7669-bc05-7eb3f918e92f	\N	\N	\N	\N	\N	10	10	2026-12-29 04:00:23.377629+00	2026-12-29 04:00:23.451928+00	\N	1332	succeeded	1	200	\N	\N
31	2026-12-29 04:00:23.461213+00	01a2bff4-d54d-719f-b42b-bf5de6e46cef	attempt.finished	1	01a2bff4-d512-7669-bc05-7eb3f918e92f	\N	\N	\N	\N	\N	11	11	2026-12-29 04:00:23.377629+00	2026-12-29 04:00:23.453341+00	\N	192	succeeded	1	200	\N	\N
32	2026-12-29 04:00:23.461213+00	01a2bff4-d54d-71a0-91a3-ba0b358c4fb9	attempt.finished	1	01a2bff4-d512-7669-bc05-7eb3f918e92f	\N	\N	\N	\N	\N	12	12	2026-12-29 04:00:23.377629+00	2026-12-29 04:00:23.453559+00	\N	3351	succeeded	1	200	\N	\N
33	2026-12-29 04:00:23.535266+00	01a2bff4-d5ee-788e-8ee3-3e447bc05ae2	endpoint.updated	1	01a2bff4-d512-7669-bc05-7eb3f918e92f	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"details": "01a2bff4-d5ee-788e-8ee3-3e447bc05ae2", "settings": {"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "status": "paused", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "30s", "ordering": "strict", "signature": "hmac", "event_types": ["*"]}}
34	2026-12-29 04:00:23.535266+00	01a2bff4-d5ee-78c6-b0ae-91d8895f69ac	message.published	1	\N	_system	endpoint.updated	\N	2026-12-29 04:00:23.534562+00	-7083578885698442055	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
35	2026-12-29 04:00:23.554533+00	01a2bff4-d602-7340-9c7d-e512c823dbda	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.554193+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
36	2026-12-29 04:00:23.554533+00	01a2bff4-d602-7343-9fee-ff0584d14a28	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.554193+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
37	2026-12-29 04:00:23.554533+00	01a2bff4-d602-7344-90a6-d2e8ea228019	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.554193+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
38	2026-12-29 04:00:23.554533+00	01a2bff4-d602-7345-957e-0c2944139297	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.554193+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
39	2026-12-29 04:00:23.554533+00	01a2bff4-d602-7346-bb5f-b17c2c4c745c	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.554193+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
40	2026-12-29 04:00:23.554533+00	01a2bff4-d602-7347-899c-8d2b30841ad3	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.554193+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
41	2026-12-29 04:00:23.554533+00	01a2bff4-d602-7348-9477-30f1381a4bab	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.554193+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
42	2026-12-29 04:00:23.554533+00	01a2bff4-d602-7349-a96f-a07a6dbbf41b	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.554193+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
43	2026-12-29 04:00:23.554533+00	01a2bff4-d602-734a-ba70-0c3434165565	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.554193+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
44	2026-12-29 04:00:23.554533+00	01a2bff4-d602-734b-a88d-e250a26ded79	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:23.554193+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
45	2026-12-29 04:00:23.557582+00	01a2bff4-d604-7b76-8287-3d60db0297b4	endpoint.created	1	01a2bff4-d604-7b59-8532-08e519201cad	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"details": "01a2bff4-d604-7b76-8287-3d60db0297b4", "settings": {"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "status": "paused", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "15s", "ordering": "strict", "signature": "hmac", "event_types": ["*"]}}
46	2026-12-29 04:00:23.557582+00	01a2bff4-d604-7bb9-9058-7c061c15e15d	message.published	1	\N	_system	endpoint.created	\N	2026-12-29 04:00:23.556752+00	732826360368302821	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
47	2026-12-29 04:00:24.581542+00	01a2bff4-da05-72d5-89fd-ba54d573f18d	replay.requested	1	01a2bff4-d604-7b59-8532-08e519201cad	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"replay": {"after": 2, "select": "all", "expected": 30, "subscribed": ["*"]}}
48	2026-12-29 04:00:25.594433+00	01a2bff4-ddf8-752e-aa08-b08241d8dedc	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:25.59232+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
49	2026-12-29 04:00:25.594433+00	01a2bff4-ddf8-7530-b7b2-1fb4bd05c047	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:25.59232+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
50	2026-12-29 04:00:25.594433+00	01a2bff4-ddf8-7532-9af3-567811b005cb	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:25.59232+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
51	2026-12-29 04:00:25.594433+00	01a2bff4-ddf8-7533-a93c-17a400eb9809	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:25.59232+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
52	2026-12-29 04:00:25.594433+00	01a2bff4-ddf8-7534-8046-75aaef1f0978	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:25.59232+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
53	2026-12-29 04:00:25.594433+00	01a2bff4-ddf8-7535-b969-ae61abba4f70	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:25.59232+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
54	2026-12-29 04:00:25.594433+00	01a2bff4-ddf8-7536-a5b6-87ad45bc43c5	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:25.59232+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
55	2026-12-29 04:00:25.594433+00	01a2bff4-ddf8-7537-ba32-f36d8d63b883	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:25.59232+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
56	2026-12-29 04:00:25.594433+00	01a2bff4-ddf8-7538-801c-dbd08a133afa	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:25.59232+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
57	2026-12-29 04:00:25.594433+00	01a2bff4-ddf8-7539-b89a-37160b4708a1	message.published	1	\N	acme	order.paid	\N	2026-12-29 04:00:25.59232+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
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
01a2bff4-d512-7669-bc05-7eb3f918e92f	3	3	succeeded	{23}
01a2bff4-d512-7669-bc05-7eb3f918e92f	4	4	succeeded	{24}
01a2bff4-d512-7669-bc05-7eb3f918e92f	5	5	succeeded	{25}
01a2bff4-d512-7669-bc05-7eb3f918e92f	6	6	succeeded	{26}
01a2bff4-d512-7669-bc05-7eb3f918e92f	7	7	succeeded	{27}
01a2bff4-d512-7669-bc05-7eb3f918e92f	8	8	succeeded	{28}
01a2bff4-d512-7669-bc05-7eb3f918e92f	9	9	succeeded	{29}
01a2bff4-d512-7669-bc05-7eb3f918e92f	10	10	succeeded	{30}
01a2bff4-d512-7669-bc05-7eb3f918e92f	11	11	succeeded	{31}
01a2bff4-d512-7669-bc05-7eb3f918e92f	12	12	succeeded	{32}
\.


--
-- Data for Name: idempotency_keys; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.idempotency_keys (tenant, key, message_id, "timestamp", accepted_at, fingerprint, "position") FROM stdin;
\.


--
-- Data for Name: leases; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.leases (partition, node_id, epoch) FROM stdin;
0	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
1	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
2	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
3	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
4	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
5	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
6	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
7	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
8	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
9	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
10	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
11	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
12	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
13	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
14	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
15	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
16	01a2bff4-d3a1-769c-8354-abbbac0b5170	1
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
1	0	t	2026-12-29 04:00:22.620038
2	1	t	2026-12-29 04:00:22.642441
3	2	t	2026-12-29 04:00:22.727323
4	3	t	2026-12-29 04:00:22.796486
5	4	t	2026-12-29 04:00:22.804627
6	5	t	2026-12-29 04:00:22.818964
7	6	t	2026-12-29 04:00:22.834215
8	7	t	2026-12-29 04:00:22.867256
9	8	t	2026-12-29 04:00:22.896359
10	9	t	2026-12-29 04:00:22.92106
\.


--
-- Data for Name: nodes; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.nodes (id, beat, expires_at, delivers, address, member) FROM stdin;
01a2bff4-d3a1-769c-8354-abbbac0b5170	3	2026-12-29 04:00:29.07077+00	t		c5bd5ff7-63c4-48f6-b618-d73c55711538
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
01a2bff4-d512-7752-b641-ebf929a6ba30	2	\N	ep_01mazz9n8jesmvr1bypfwhht9f	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d617a7a396e386a65736d76723162797066776868743966222c22737461747573223a22616374697665227d
01a2bff4-d54d-7194-95c3-980f01c8a492	3	\N	\N	\\x7b226e223a307d
01a2bff4-d54d-7197-bbac-1ce68cb850ab	4	\N	\N	\\x7b226e223a317d
01a2bff4-d54d-7198-b556-a384cb77d000	5	\N	\N	\\x7b226e223a327d
01a2bff4-d54d-719a-88c1-9610e66995db	6	\N	\N	\\x7b226e223a337d
01a2bff4-d54d-719b-bd26-fee12781f34b	7	\N	\N	\\x7b226e223a347d
01a2bff4-d54d-719c-83ed-1b038752a424	8	\N	\N	\\x7b226e223a357d
01a2bff4-d54d-719d-8b77-c483e183ee8f	9	\N	\N	\\x7b226e223a367d
01a2bff4-d54d-719e-a07e-7732718e60b7	10	\N	\N	\\x7b226e223a377d
01a2bff4-d54d-719f-b42b-bf5de6e46cef	11	\N	\N	\\x7b226e223a387d
01a2bff4-d54d-71a0-91a3-ba0b358c4fb9	12	\N	\N	\\x7b226e223a397d
01a2bff4-d553-7772-8953-706efc0f458a	13	\N	\N	\\x7b226e223a307d
01a2bff4-d553-7774-8c9e-2e01f55690ef	14	\N	\N	\\x7b226e223a317d
01a2bff4-d553-7775-8511-9491f7efa6a4	15	\N	\N	\\x7b226e223a327d
01a2bff4-d553-7776-a82f-eedfd2858fac	16	\N	\N	\\x7b226e223a337d
01a2bff4-d553-7777-b529-cd374e4625dc	17	\N	\N	\\x7b226e223a347d
01a2bff4-d553-7778-a621-9339657811f0	18	\N	\N	\\x7b226e223a357d
01a2bff4-d553-7779-8b93-0ed4c09e778a	19	\N	\N	\\x7b226e223a367d
01a2bff4-d553-777a-b804-ff9c2498395c	20	\N	\N	\\x7b226e223a377d
01a2bff4-d553-777b-a143-3d7cdc2ff94d	21	\N	\N	\\x7b226e223a387d
01a2bff4-d553-777c-a8f6-27c136cc7d83	22	\N	\N	\\x7b226e223a397d
01a2bff4-d5ee-78c6-b0ae-91d8895f69ac	34	\N	ep_01mazz9n8jesmvr1bypfwhht9f	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d617a7a396e386a65736d76723162797066776868743966222c22737461747573223a22706175736564227d
01a2bff4-d602-7340-9c7d-e512c823dbda	35	\N	\N	\\x7b226e223a307d
01a2bff4-d602-7343-9fee-ff0584d14a28	36	\N	\N	\\x7b226e223a317d
01a2bff4-d602-7344-90a6-d2e8ea228019	37	\N	\N	\\x7b226e223a327d
01a2bff4-d602-7345-957e-0c2944139297	38	\N	\N	\\x7b226e223a337d
01a2bff4-d602-7346-bb5f-b17c2c4c745c	39	\N	\N	\\x7b226e223a347d
01a2bff4-d602-7347-899c-8d2b30841ad3	40	\N	\N	\\x7b226e223a357d
01a2bff4-d602-7348-9477-30f1381a4bab	41	\N	\N	\\x7b226e223a367d
01a2bff4-d602-7349-a96f-a07a6dbbf41b	42	\N	\N	\\x7b226e223a377d
01a2bff4-d602-734a-ba70-0c3434165565	43	\N	\N	\\x7b226e223a387d
01a2bff4-d602-734b-a88d-e250a26ded79	44	\N	\N	\\x7b226e223a397d
01a2bff4-d604-7bb9-9058-7c061c15e15d	46	\N	ep_01mazz9ng4fdcracg8wmcj075d	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d617a7a396e67346664637261636738776d636a30373564222c22737461747573223a22706175736564227d
01a2bff4-ddf8-752e-aa08-b08241d8dedc	48	\N	\N	\\x7b226e223a307d
01a2bff4-ddf8-7530-b7b2-1fb4bd05c047	49	\N	\N	\\x7b226e223a317d
01a2bff4-ddf8-7532-9af3-567811b005cb	50	\N	\N	\\x7b226e223a327d
01a2bff4-ddf8-7533-a93c-17a400eb9809	51	\N	\N	\\x7b226e223a337d
01a2bff4-ddf8-7534-8046-75aaef1f0978	52	\N	\N	\\x7b226e223a347d
01a2bff4-ddf8-7535-b969-ae61abba4f70	53	\N	\N	\\x7b226e223a357d
01a2bff4-ddf8-7536-a5b6-87ad45bc43c5	54	\N	\N	\\x7b226e223a367d
01a2bff4-ddf8-7537-ba32-f36d8d63b883	55	\N	\N	\\x7b226e223a377d
01a2bff4-ddf8-7538-801c-dbd08a133afa	56	\N	\N	\\x7b226e223a387d
01a2bff4-ddf8-7539-b89a-37160b4708a1	57	\N	\N	\\x7b226e223a397d
\.


--
-- Data for Name: responses; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.responses (message, "position", body) FROM stdin;
\.


--
-- Data for Name: retention; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.retention (only_row, "position", occurred_at, verdict, keys_through) FROM stdin;
t	0	-infinity	0	-infinity
\.


--
-- Data for Name: sealed; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.sealed (id, owner, bytes) FROM stdin;
00000000-0000-0000-0000-000000000000	00000000-0000-0000-0000-000000000000	\\x0106ac585d1ff433312bc3e437ee1072c9e938fe9f9b60b58effd6a26cce73caeb
01a2bff4-d512-766c-b29e-acd148e46905	01a2bff4-d512-7669-bc05-7eb3f918e92f	\\x0106ac585d9ae68dfbcc6427f1b971ac8ce557690857cc731b209d353ea382602c9b77d4629489f4fb4f1af574f0cbe5becd6ab1a6fd2445180194afdd279bf8a1f3546cc3aabe62a7005e10a6aee464af1bff88025ce5aa15b0093e5cd591bace591ade8a098a80fd4571bc9616f80ffe7843a2876a3fd9a42b0c22318e60
01a2bff4-d5ee-788e-8ee3-3e447bc05ae2	01a2bff4-d512-7669-bc05-7eb3f918e92f	\\x0106ac585df9db82879a8566fe3cd0a44045095a4f3a9c56d900dd0fdcfdcc566109d64fea9a517a58f96ae6708ff7b7c88fe9e4ff46cf52c6e1da2f9178f0fd3d17483a60ee50d4241275b7c8dad65ef8186e5c82bcf6bddd05686f7e4877c0f2a54e64deeff6c29ebb72480e6edbb9d17c8b9f18d702b20f2d68c1fce5cf
01a2bff4-d604-7b76-8287-3d60db0297b4	01a2bff4-d604-7b59-8532-08e519201cad	\\x0106ac585de0e27c9f5fc6e165ebefe56f8d7348d0b7f115c96a837e6697ccd05380d8853313f9acf0f8b538f2633919de7869c4874ad45183f442e064d70e6a791376a4cbdf3315029568b9d8b990772c5c8526de0c03ecc07343f5b1b64f1ec06c9478304d4ac4fab0f6244ab879d51c673e2f4cb02893a498751fa4985a
\.


--
-- Data for Name: sources; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.sources (id, number, version, created_at, updated_at, tenant, settings) FROM stdin;
\.


--
-- Data for Name: stats; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.stats (tenant, endpoint_id, minutes, start, messages, attempts, succeeded, failed_deliveries, latency, duration) FROM stdin;
\.


--
-- Data for Name: stats_offset; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.stats_offset (only_row, through) FROM stdin;
t	0
\.


--
-- Data for Name: tasks; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.tasks ("position", kind, endpoint_id, first_cause, last_cause, message, progress, queued, skipped, done) FROM stdin;
47	replay.requested	01a2bff4-d604-7b59-8532-08e519201cad	\N	\N	\N	0	0	0	f
\.


--
-- Data for Name: tokens; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.tokens (id, number, hash, tenant, scope, name, created_at, expires_at) FROM stdin;
\.


--
-- Data for Name: verdicts; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.verdicts (number, through, decided_at, cancels, endpoint_ids, causes, messages, task, progress, skipped, done, queued_at, named, hastened, woken, fan_out) FROM stdin;
0	0	2026-12-29 04:00:22.642441+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{}	\N
1	2	2026-12-29 04:00:23.358416+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{}	\N
2	12	2026-12-29 04:00:23.387277+00	f	{01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f}	{3,4,5,6,7,8,9,10,11,12}	{3,4,5,6,7,8,9,10,11,12}	\N	\N	\N	\N	\N	0	\N	{}	\N
3	22	2026-12-29 04:00:23.397846+00	f	{01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f,01a2bff4-d512-7669-bc05-7eb3f918e92f}	{13,14,15,16,17,18,19,20,21,22}	{13,14,15,16,17,18,19,20,21,22}	\N	\N	\N	\N	\N	0	\N	{}	\N
\.


--
-- Name: migrations_id_seq; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.migrations_id_seq', 10, true);


--
-- Name: positions; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.positions', 57, true);


--
-- Name: sources_number_seq; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.sources_number_seq', 1, false);


--
-- Name: tokens_number_seq; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.tokens_number_seq', 1, false);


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


