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
    'cancelled',
    'undecided'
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
    'tenant.deleted',
    'endpoint.behind',
    'endpoint.caught_up',
    'backlog.cancelled',
    'backlog.hastened',
    'erasure.requested',
    'erasure.finished',
    'tenant.created',
    'tenant.updated',
    'endpoint.certificate_expiring'
);


--
-- Name: advance_task(bigint, bigint, bigint, integer, boolean, bigint[], uuid[], bigint[], boolean[], bigint[], timestamp with time zone); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.advance_task(p_epoch bigint, p_task bigint, p_progress bigint, p_skipped integer, p_done boolean, p_messages bigint[], p_message_ids uuid[], p_lanes bigint[], p_undecided boolean[], p_hasten bigint[], p_now timestamp with time zone, OUT verdict bigint, OUT last_change bigint, OUT server timestamp with time zone) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET lock_timeout TO '5s'
    AS $$
DECLARE
    v_requested timestamptz := (SELECT occurred_at FROM hookline.events WHERE position = p_task);
    v_background boolean := (SELECT background FROM hookline.replays WHERE position = p_task);
    v_hastened  jsonb;
    v_endpoint  uuid;
BEGIN
    PERFORM FROM hookline.retention FOR SHARE; -- nothing is removed from here on
    IF EXISTS (SELECT FROM unnest(p_messages) AS m (message)
               WHERE (SELECT true FROM hookline.events WHERE position = m.message) IS NULL) THEN
        RAISE 'a message of the replay has been removed' USING ERRCODE = 'serialization_failure';
    END IF;
    UPDATE hookline.tasks
    SET progress = p_progress, done = p_done, skipped = skipped + p_skipped,
        queued = queued + cardinality(p_messages) + cardinality(p_hasten)
    WHERE position = p_task AND NOT done AND progress <= p_progress AND progress < ALL (p_messages || p_hasten)
    RETURNING endpoint_id INTO v_endpoint;
    IF NOT FOUND THEN
        RAISE 'task % has moved on', p_task USING ERRCODE = 'serialization_failure';
    END IF;
    INSERT INTO hookline.backlog (endpoint_id, cause, message, message_id, lane, queued_at, undecided)
    SELECT v_endpoint, p_task, unnest(p_messages), unnest(p_message_ids), hookline.lane_in(unnest(p_lanes), v_background), v_requested, unnest(p_undecided);

    PERFORM hookline.lock_for_router(p_epoch);
    WITH made_due AS (
        UPDATE hookline.backlog SET due_at = p_now WHERE ctid = ANY (ARRAY(
            SELECT b.row_id FROM unnest(p_hasten) AS h (message), LATERAL (SELECT * FROM hookline.pending_of(h.message, v_endpoint) OFFSET 0) b
            WHERE b.due_at > p_now))
        RETURNING endpoint_id, cause, message, cardinality(attempts) AS attempts)
    SELECT jsonb_agg(made_due) INTO v_hastened FROM made_due;
    SELECT * INTO verdict, last_change, server FROM hookline.next_verdict();
    INSERT INTO hookline.verdicts (number, through, decided_at, endpoint_ids, causes, messages, undecided,
                                   task, progress, skipped, done, queued_at, named, hastened, woken)
    VALUES (verdict, p_task, p_now,
            array_fill(v_endpoint, ARRAY[cardinality(p_messages)]), array_fill(p_task, ARRAY[cardinality(p_messages)]),
            p_messages, CASE WHEN true = ANY (p_undecided) THEN p_undecided END,
            p_task, p_progress, p_skipped, p_done, v_requested, cardinality(p_hasten), v_hastened, array_remove(ARRAY[v_endpoint], NULL));
END $$;


--
-- Name: append(smallint[], bigint[], uuid[], bigint[], bigint[], uuid[], smallint[], timestamp with time zone[], timestamp with time zone[], integer[], smallint[], text[], bytea[], text[], timestamp with time zone[], text[], bigint[], jsonb, integer[], uuid[], text[], text[], timestamp with time zone[], bigint[], text[], text[], bytea[], text[], bytea[], boolean, boolean, timestamp with time zone, text[], bigint[], integer[], uuid[], boolean[], boolean[], timestamp with time zone, boolean, text[], bigint[], bigint[], bigint[], bigint[], bigint[], smallint[], bigint[], text[]); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.append(a_partition smallint[], a_epoch bigint[], a_endpoint uuid[], a_cause bigint[], a_message bigint[], a_message_id uuid[], a_number smallint[], a_queued_at timestamp with time zone[], a_started_at timestamp with time zone[], a_duration_us integer[], a_status_code smallint[], a_error text[], a_response bytea[], a_result text[], a_due_at timestamp with time zone[], a_circuit text[], a_resumed bigint[], changes jsonb, m_step integer[], m_id uuid[], m_tenant text[], m_type text[], m_timestamp timestamp with time zone[], m_lane bigint[], m_traceparent text[], m_key text[], m_fingerprint bytea[], m_ordering_key text[], m_data bytea[], check_keys boolean, check_ids boolean, p_server timestamp with time zone, t_tenant text[], t_basis bigint[], d_message integer[], d_endpoint uuid[], d_delivers boolean[], d_erred boolean[], p_now timestamp with time zone DEFAULT NULL::timestamp with time zone, p_sure boolean DEFAULT false, a_type text[] DEFAULT NULL::text[], a_hookline_us bigint[] DEFAULT NULL::bigint[], a_queue_us bigint[] DEFAULT NULL::bigint[], a_held_us bigint[] DEFAULT NULL::bigint[], a_earlier_us bigint[] DEFAULT NULL::bigint[], a_version bigint[] DEFAULT NULL::bigint[], a_spared smallint[] DEFAULT NULL::smallint[], a_signed_after bigint[] DEFAULT NULL::bigint[], m_channels text[] DEFAULT NULL::text[], OUT base bigint, OUT appended_at timestamp with time zone, OUT refused integer[], OUT reasons text[], OUT known integer[], OUT deferred text[], OUT verdict bigint, OUT last_change bigint, OUT server timestamp with time zone) RETURNS record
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
    last_at       timestamptz;
    epochs        bigint[];
    ended_rows    tid[];
    settled       integer[];
    conflicts     integer[];
    stale_keys    tid[];
    unknown       text[];
    deleted       text[];
    left_out      integer[];
    n             integer;
    change        jsonb;
    reason        text;
BEGIN
    server := pg_postmaster_start_time();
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
    -- The node's clock (p_now) does not jump with this one. The log's time falls only if all clocks say so.
    last_at := (SELECT occurred_at FROM hookline.events ORDER BY position DESC LIMIT 1);
    appended_at := clock_timestamp();
    IF appended_at - p_now NOT BETWEEN '-2s' AND '2s' THEN
        appended_at := greatest(p_now, last_at);
    ELSIF last_at > appended_at THEN
        appended_at := CASE WHEN p_sure AND last_at - appended_at > '2s' THEN hookline.set_back(base + 1, last_at, appended_at) ELSE last_at END;
    END IF;

    IF attempt_count > 0 THEN
        epochs := ARRAY(SELECT epoch FROM hookline.leases ORDER BY partition);

        -- Plain successes, nearly all there is, are settled together; the rest one by one.
        -- unnest in a select list streams, where in FROM it would store each array once more.
        WITH held AS (
            SELECT a.endpoint_id, a.cause, a.message, a.step, b.ctid, b.attempts
            FROM (SELECT unnest(a_partition) AS partition, unnest(a_epoch) AS epoch, unnest(a_endpoint) AS endpoint_id,
                         unnest(a_cause) AS cause, unnest(a_message) AS message, unnest(a_message_id) AS message_id,
                         unnest(a_number) AS number, unnest(a_result) AS result, unnest(a_circuit) AS circuit,
                         generate_series(1, attempt_count) AS step) a,
                 LATERAL (SELECT ctid, attempts FROM hookline.backlog
                          WHERE message = a.message AND endpoint_id = a.endpoint_id AND cause = a.cause
                            AND message_id = a.message_id AND cardinality(attempts) = a.number - 1 FOR UPDATE) b
            WHERE a.result = 'succeeded' AND a.circuit = '' AND epochs[a.partition + 1] = a.epoch
        ), moved AS (
            INSERT INTO hookline.finished
            SELECT endpoint_id, cause, message, 'succeeded', attempts || (base + step) FROM held)
        SELECT coalesce(array_agg(ctid), '{}'), coalesce(array_agg(step), '{}') INTO ended_rows, settled FROM held;
        DELETE FROM hookline.backlog WHERE ctid = ANY (ended_rows);

        IF cardinality(settled) < attempt_count THEN
            FOR n IN SELECT generate_series(1, attempt_count) EXCEPT SELECT unnest(settled) ORDER BY 1 LOOP
                reason := NULL;
                IF epochs[a_partition[n] + 1] <> a_epoch[n]
                   AND NOT EXISTS (SELECT FROM hookline.finishing WHERE endpoint_id = a_endpoint[n] AND epoch = a_epoch[n]) THEN
                    reason := 'fenced';
                ELSIF NOT hookline.settle(base + n, a_endpoint[n], a_cause[n], a_message[n], a_message_id[n], a_number[n],
                                          a_result[n]::hookline.delivery_status, a_due_at[n]) THEN
                    reason := 'repeat';
                ELSIF a_circuit[n] <> '' THEN
                    PERFORM FROM hookline.endpoints WHERE id = a_endpoint[n] AND resumed = a_resumed[n];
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
                                     due_at, duration_us, result, number, status_code, error, data,
                                     type, hookline_us, queue_us, held_us, earlier_us, endpoint_version, spared, timestamp)
        SELECT base + step, appended_at, message_id, 'attempt.finished', endpoint_id, cause, message, queued_at, started_at,
               CASE WHEN result = 'pending' THEN due_at END, duration_us,
               CASE result WHEN 'succeeded' THEN 'succeeded' ELSE result::hookline.delivery_status END, number,
               nullif(status_code, 0), nullif(error, ''), nullif(circuit, '')::jsonb,
               type, nullif(hookline_us, -1), nullif(queue_us, 0), nullif(held_us, 0), nullif(earlier_us, 0), version, nullif(spared, 0),
               started_at + nullif(signed_after, 0) * interval '1 second'
        FROM (SELECT unnest(a_endpoint) AS endpoint_id, unnest(a_cause) AS cause, unnest(a_message) AS message,
                     unnest(a_message_id) AS message_id, unnest(a_number) AS number, unnest(a_queued_at) AS queued_at,
                     unnest(a_started_at) AS started_at, unnest(a_duration_us) AS duration_us,
                     unnest(a_status_code) AS status_code, unnest(a_error) AS error, unnest(a_result) AS result,
                     unnest(a_due_at) AS due_at, unnest(a_circuit) AS circuit, unnest(a_type) AS type,
                     unnest(a_hookline_us) AS hookline_us, unnest(a_queue_us) AS queue_us, unnest(a_held_us) AS held_us,
                     unnest(a_earlier_us) AS earlier_us, unnest(a_version) AS version, unnest(a_spared) AS spared,
                     unnest(a_signed_after) AS signed_after, generate_series(1, attempt_count) AS step) a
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
    unknown := ARRAY(SELECT tenant FROM unnest(t_tenant) AS tenant WHERE (SELECT true FROM hookline.tenants WHERE id = tenant COLLATE "C") IS NULL);
    IF cardinality(unknown) > 0 THEN
        deleted := ARRAY(SELECT tenant FROM hookline.deleted_tenants WHERE tenant = ANY (unknown));
    END IF;
    IF cardinality(deleted) > 0 THEN
        SELECT refused || array_agg(step), reasons || array_agg('tenant_deleted'::text) INTO refused, reasons
        FROM (SELECT DISTINCT step FROM unnest(m_step, m_tenant) AS m (step, tenant) WHERE tenant = ANY (deleted)) steps;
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
               array_agg(k.row_id) FILTER (WHERE k.stale)
        INTO known, conflicts, stale_keys
        FROM unnest(m_step, m_tenant, m_key, m_fingerprint) WITH ORDINALITY AS m (step, tenant, key, fingerprint, index),
             LATERAL (SELECT row_id, fingerprint, position < hookline.tenant_floor(m.tenant) AS stale
                      FROM hookline.find_key(m.tenant, m.key) LIMIT 1) k
        WHERE m.key <> '' AND m.step <> ALL (refused);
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

    left_out := known;
    IF cardinality(refused) > 0 THEN
        left_out := known || ARRAY(SELECT index::integer FROM unnest(m_step) WITH ORDINALITY AS m (step, index) WHERE step = ANY (refused));
    END IF;
    IF cardinality(unknown) > 0 THEN
        INSERT INTO hookline.tenants (id, created_at, updated_at)
        SELECT tenant, appended_at, appended_at FROM unnest(m_tenant) WITH ORDINALITY AS m (tenant, index)
        WHERE tenant = ANY (unknown) AND index <> ALL (left_out) GROUP BY tenant ORDER BY min(index)
        ON CONFLICT (id) DO NOTHING;
    END IF;
    INSERT INTO hookline.events (position, occurred_at, id, kind, tenant, type, traceparent, timestamp, lane, channels)
    SELECT message_base + index, appended_at, id, 'message.published', tenant, type, nullif(traceparent, ''), timestamp, lane,
           string_to_array(nullif(channels, ''), ',')
    FROM (SELECT unnest(m_id) AS id, unnest(m_tenant) AS tenant, unnest(m_type) AS type, unnest(m_traceparent) AS traceparent,
                 unnest(m_timestamp) AS timestamp, unnest(m_lane) AS lane, unnest(m_channels) AS channels,
                 generate_series(1, message_count) AS index) m
    WHERE index <> ALL (left_out);
    INSERT INTO hookline.payloads
    SELECT id, message_base + index, nullif(key, ''), nullif(ordering_key, ''), data
    FROM (SELECT unnest(m_id) AS id, unnest(m_key) AS key, unnest(m_ordering_key) AS ordering_key,
                 unnest(m_data) AS data, generate_series(1, message_count) AS index) m
    WHERE index <> ALL (left_out);
    SELECT * INTO deferred, verdict, last_change, server FROM hookline.route_appended(
        message_base, appended_at, left_out, m_id, m_tenant, m_lane, p_server, t_tenant, t_basis, d_message, d_endpoint, d_delivers, d_erred);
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
    reason     text;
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

    IF c_external IS NOT NULL AND c_external IS DISTINCT FROM present.external_id THEN
        -- Planned each time: on an empty table the tenant's index looks as good as the right one.
        EXECUTE 'SELECT EXISTS (SELECT FROM hookline.endpoints WHERE tenant = $1 AND external_id = $2 AND status <> ''deleted'')'
        INTO taken USING c_tenant, c_external;
        IF taken THEN
            RETURN 'external_id';
        END IF;
    END IF;
    IF c_kind = 'endpoint.created' AND c_data -> 'settings' ? 'former_id' THEN
        EXECUTE 'SELECT EXISTS (SELECT FROM hookline.endpoints WHERE tenant = $1 AND settings ->> ''former_id'' = $2 AND status <> ''deleted'')'
        INTO taken USING c_tenant, c_data #>> '{settings,former_id}';
        IF taken THEN
            RETURN 'former_id';
        END IF;
    END IF;
    IF c_kind = 'tenant.deleted' AND EXISTS (SELECT FROM hookline.deleted_tenants WHERE tenant = c_tenant COLLATE "C") THEN
        p_change := p_change - 'audit'; -- it was deleted before
    END IF;
    IF c_kind IN ('tenant.created', 'tenant.updated', 'tenant.deleted', 'endpoint.created', 'endpoint.deleted') THEN
        reason := hookline.change_tenant(p_position, p_at, p_change);
        IF reason IS NOT NULL THEN
            RETURN reason;
        END IF;
    END IF;

    IF c_kind = 'endpoint.behind' THEN
        INSERT INTO hookline.behind VALUES (c_endpoint, p_position, p_at) ON CONFLICT DO NOTHING;
        IF NOT FOUND THEN
            RETURN 'outdated';
        END IF;
    ELSIF c_kind IN ('endpoint.caught_up', 'endpoint.deleted') THEN
        DELETE FROM hookline.behind WHERE endpoint_id = c_endpoint;
        IF NOT FOUND AND c_kind = 'endpoint.caught_up' THEN
            RETURN 'outdated';
        END IF;
    END IF;

    IF c_data ? 'settings' THEN
        IF p_change ? 'sealed' THEN
            INSERT INTO hookline.sealed VALUES (c_id, c_endpoint, decode(p_change ->> 'sealed', 'base64'));
            present.details := c_id;
        END IF;
        c_data := c_data || jsonb_build_object('details', present.details);
        INSERT INTO hookline.endpoints AS e (id, created, version, resumed, created_at, updated_at, details, tenant, settings)
        VALUES (c_endpoint, p_position, p_position, p_position, p_at, p_at, present.details, c_tenant, c_data -> 'settings')
        ON CONFLICT (id) DO UPDATE SET
            version = p_position, updated_at = p_at, details = excluded.details, settings = excluded.settings,
            resumed = CASE WHEN c_data ? 'circuit' THEN p_position ELSE e.resumed END;
    END IF;

    IF c_kind = 'message.erased' THEN
        PERFORM hookline.erase_message(c_tenant, (c_data ->> 'message_id')::uuid, (c_data ->> 'message')::bigint);
    END IF;
    IF c_kind = 'replay.requested' THEN
        INSERT INTO hookline.replays VALUES (p_position, c_endpoint, c_id, c_data -> 'replay' ? 'background',
                                             (c_data #>> '{replay,rate}')::double precision, (c_data #>> '{replay,job}')::uuid);
    END IF;
    INSERT INTO hookline.tasks (position, kind, endpoint_id, first_cause, last_cause, message)
    SELECT p_position, c_kind, c_endpoint, * FROM hookline.task_of(p_position, c_kind, c_data);

    INSERT INTO hookline.events (position, occurred_at, id, kind, endpoint_id, tenant, data)
    VALUES (p_position, p_at, c_id, c_kind, c_endpoint, c_tenant, c_data);
    PERFORM hookline.audit(p_change -> 'audit');
    RETURN NULL;
END $_$;


--
-- Name: audit(jsonb); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.audit(p_entry jsonb) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF p_entry IS NOT NULL THEN
        INSERT INTO hookline.audit (occurred_at, tenant, entry) VALUES (clock_timestamp(), p_entry ->> 'tenant', p_entry - 'tenant');
    END IF;
    RETURN true;
END $$;


--
-- Name: background_of(uuid); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.background_of(p_endpoint uuid) RETURNS TABLE("position" bigint)
    LANGUAGE sql STABLE
    AS $$
    SELECT position FROM hookline.replays WHERE endpoint_id = ANY (ARRAY[p_endpoint]) AND background ORDER BY endpoint_id, position
$$;


--
-- Name: backlog_after(uuid, bigint, bigint, bigint, bigint[], boolean, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.backlog_after(p_endpoint uuid, p_cause bigint, p_message bigint, p_before bigint, p_named bigint[], p_with_type boolean, p_limit integer) RETURNS TABLE(cause bigint, message bigint, type text)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
        SELECT d.cause, d.message, CASE WHEN p_with_type THEN (SELECT type COLLATE "default" FROM hookline.events WHERE position = d.message) ELSE '' END
        FROM ((SELECT cause, message FROM hookline.backlog
               WHERE p_named IS NULL AND endpoint_id = p_endpoint AND (cause, message) > (p_cause, p_message) ORDER BY cause, message LIMIT p_limit)
              UNION ALL
              (SELECT b.cause, named.message FROM unnest(p_named) AS named (message),
                      LATERAL (SELECT cause FROM hookline.pending_of(named.message, p_endpoint) OFFSET 0) b
               WHERE (b.cause, named.message) > (p_cause, p_message) ORDER BY b.cause, named.message LIMIT p_limit)) d
        WHERE d.cause < p_before;
END $$;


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
    period interval,
    audit_period interval,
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
-- Name: cancel_chosen(bigint, bigint, bigint[], bigint[], boolean); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.cancel_chosen(p_epoch bigint, p_task bigint, p_causes bigint[], p_messages bigint[], p_done boolean, OUT verdict bigint, OUT last_change bigint, OUT server timestamp with time zone) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET jit TO 'off'
    SET lock_timeout TO '5s'
    AS $$
DECLARE
    v_endpoint uuid := (SELECT endpoint_id FROM hookline.tasks WHERE position = p_task);
    pending    tid[];
BEGIN
    PERFORM hookline.lock_for_router(p_epoch);
    SELECT * INTO verdict, last_change, server FROM hookline.next_verdict();
    pending := ARRAY(
        SELECT b.ctid FROM unnest(p_causes, p_messages) AS d (cause, message),
             LATERAL (SELECT ctid FROM hookline.backlog WHERE message = d.message AND endpoint_id = v_endpoint AND cause = d.cause LIMIT 1) b);
    PERFORM hookline.store_cancellation(verdict, p_task, pending, cardinality(pending), 0, p_done);
END $$;


--
-- Name: cancel_deliveries(bigint, bigint, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.cancel_deliveries(p_epoch bigint, p_task bigint, p_limit integer, OUT verdict bigint, OUT last_change bigint, OUT server timestamp with time zone, OUT endpoints uuid[], OUT ended boolean) RETURNS record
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
BEGIN
    SELECT * INTO STRICT v_task FROM hookline.tasks WHERE position = p_task;
    IF v_task.message IS NOT NULL THEN
        candidates := ARRAY(SELECT ctid FROM hookline.backlog WHERE message BETWEEN v_task.message AND v_task.message
                            ORDER BY message, endpoint_id LIMIT p_limit);
    ELSE
        candidates := ARRAY(SELECT ctid FROM hookline.backlog
                            WHERE endpoint_id = v_task.endpoint_id AND cause BETWEEN v_task.first_cause AND v_task.last_cause
                            ORDER BY cause, message LIMIT p_limit);
    END IF;

    PERFORM hookline.lock_for_router(p_epoch);
    SELECT * INTO verdict, last_change, server FROM hookline.next_verdict();
    -- A row that an attempt has changed meanwhile is left for the next step.
    WITH removed AS (DELETE FROM hookline.backlog WHERE ctid = ANY (candidates) RETURNING *),
         moved AS (INSERT INTO hookline.finished SELECT endpoint_id, cause, message, 'cancelled', attempts FROM removed)
    INSERT INTO hookline.verdicts (number, through, cancels, endpoint_ids, causes, messages, task, done)
    SELECT verdict, p_task, true, coalesce(array_agg(endpoint_id), '{}'), coalesce(array_agg(cause), '{}'),
           coalesce(array_agg(message), '{}'), p_task, count(*) = cardinality(candidates) AND count(*) < p_limit
    FROM removed RETURNING endpoint_ids, done INTO endpoints, ended;
    UPDATE hookline.tasks SET done = true WHERE position = p_task AND ended;
    endpoints := ARRAY(SELECT DISTINCT unnest(endpoints));
END $$;


--
-- Name: change_tenant(bigint, timestamp with time zone, jsonb); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.change_tenant(p_position bigint, p_at timestamp with time zone, p_change jsonb) RETURNS text
    LANGUAGE plpgsql
    AS $_$
DECLARE
    c_tenant text COLLATE "C" := p_change ->> 'tenant';
    c_other  text COLLATE "C" := p_change #>> '{profile,external_id}';
    present  hookline.tenants;
    taken    boolean;
BEGIN
    SELECT * INTO present FROM hookline.tenants WHERE id = c_tenant;
    CASE p_change ->> 'kind'
    WHEN 'tenant.created', 'tenant.updated' THEN
        IF present.version IS DISTINCT FROM (CASE WHEN p_change ->> 'kind' = 'tenant.updated' THEN coalesce((p_change ->> 'version')::bigint, 0) END) THEN
            RETURN 'outdated';
        ELSIF c_other IS DISTINCT FROM present.external_id AND c_other IS NOT NULL THEN
            -- Planned each time: a plan that was made for an empty table would read all of it.
            EXECUTE 'SELECT EXISTS (SELECT FROM hookline.tenants WHERE (external_id = $2 OR id = $2) AND id <> $1)' INTO taken USING c_tenant, c_other;
            IF taken THEN
                RETURN 'tenant_external_id';
            END IF;
        END IF;
        PERFORM hookline.set_up_tenant(c_tenant, p_at);
        UPDATE hookline.tenants SET version = p_position, updated_at = p_at, terms = p_change #> '{data,terms}',
            name = p_change #>> '{profile,name}', folded_name = p_change #>> '{profile,folded_name}',
            metadata = (p_change #>> '{profile,metadata}')::json, external_id = c_other
        WHERE id = c_tenant;
    WHEN 'tenant.deleted' THEN
        IF EXISTS (SELECT FROM hookline.endpoints WHERE tenant = c_tenant AND status <> 'deleted') THEN
            RETURN 'outdated';
        END IF;
        DELETE FROM hookline.tenants WHERE id = c_tenant;
        DELETE FROM hookline.tokens WHERE tenant = c_tenant; -- those made while its endpoints were being deleted
        INSERT INTO hookline.deleted_tenants VALUES (c_tenant) ON CONFLICT DO NOTHING;
    WHEN 'endpoint.created' THEN
        -- Nodes honour a token for a moment after its tenant's deletion.
        IF p_change ? 'by_token' AND EXISTS (SELECT FROM hookline.deleted_tenants WHERE tenant = c_tenant) THEN
            RETURN 'tenant_deleted';
        ELSIF coalesce(present.endpoints, 0) >= (p_change ->> 'max_endpoints')::integer THEN
            RETURN 'endpoints';
        ELSIF present.id IS NULL THEN
            PERFORM hookline.set_up_tenant(c_tenant, p_at);
        END IF;
        UPDATE hookline.tenants SET endpoints = endpoints + 1 WHERE id = c_tenant;
    WHEN 'endpoint.deleted' THEN
        UPDATE hookline.tenants SET endpoints = endpoints - 1 WHERE id = c_tenant;
    END CASE;
    RETURN NULL;
END $_$;


--
-- Name: changes_subscribers(hookline.event_kind); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.changes_subscribers(p_kind hookline.event_kind) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT p_kind IN ('endpoint.created', 'endpoint.updated', 'endpoint.disabled', 'endpoint.deleted',
                      'tenant.created', 'tenant.updated', 'tenant.deleted')
$$;


--
-- Name: check_fence(); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.check_fence() RETURNS void
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
    session text := current_setting('application_name');
BEGIN
    IF session LIKE 'hookline ________-____-____-____-____________' THEN
        IF hookline.version_of(right(session, 36)) < (SELECT fence FROM hookline.schema_state WHERE only_row) THEN
            RAISE 'a newer hookline has upgraded the database: stop this process' USING ERRCODE = 'object_not_in_prerequisite_state';
        END IF;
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
    SET enable_incremental_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    folded    record;
    v_circuit jsonb;
BEGIN
    PERFORM hookline.check_fence(); -- every read of an endpoint comes here, so an outdated node cannot send to one
    SELECT through, circuit, last_success INTO folded FROM hookline.endpoint_snapshots
    WHERE id BETWEEN p_endpoint.id AND p_endpoint.id ORDER BY id DESC, through DESC LIMIT 1;
    v_circuit := coalesce(
        -- Comparing rows does not say that endpoint_id is not null, which rules out the index of all the endpoint's events.
        (SELECT CASE WHEN position > greatest(p_endpoint.resumed, folded.through) THEN data END FROM hookline.events
         WHERE result IS NOT NULL AND data IS NOT NULL
           AND (endpoint_id, position) > (p_endpoint.id, 0) AND (endpoint_id, position) < (p_endpoint.id, 9223372036854775807)
         ORDER BY endpoint_id DESC, position DESC LIMIT 1),
        CASE WHEN folded.through >= p_endpoint.resumed THEN folded.circuit
             WHEN p_endpoint.resumed > p_endpoint.created THEN (SELECT data -> 'circuit' FROM hookline.events WHERE position = p_endpoint.resumed) END,
        '{}');
    RETURN v_circuit || jsonb_strip_nulls(jsonb_build_object('last_success', greatest(
        (v_circuit ->> 'last_success')::timestamptz, folded.last_success,
        (SELECT CASE WHEN result = 'succeeded' THEN started_at + duration_us * interval '1 microsecond' END
         FROM hookline.events WHERE endpoint_id BETWEEN p_endpoint.id AND p_endpoint.id AND result IS NOT NULL
         ORDER BY endpoint_id DESC, position DESC LIMIT 1))));
END $$;


--
-- Name: claim_key(text, bytea, boolean, integer, timestamp with time zone, timestamp with time zone, uuid, bytea); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.claim_key(p_tenant text, p_key bytea, p_by_token boolean, p_limit integer, p_now timestamp with time zone, p_expires_at timestamp with time zone, p_id uuid, p_sealed bytea) RETURNS TABLE(claim uuid, terms bytea)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET lock_timeout TO '5s'
    AS $$
BEGIN
    PERFORM hookline.sweep_claims(p_now, 10); -- where everything is kept, retention does not run
    IF p_by_token AND (SELECT true FROM hookline.claims WHERE tenant BETWEEN p_tenant AND p_tenant AND by_token AND expires_at > p_now
                       ORDER BY tenant, expires_at OFFSET p_limit - 1 LIMIT 1) THEN
        UPDATE hookline.claims SET tries = tries + 1 WHERE tenant = p_tenant AND key = p_key RETURNING id INTO claim;
    ELSE
        INSERT INTO hookline.claims AS c (tenant, key, id, by_token, expires_at) VALUES (p_tenant, p_key, p_id, p_by_token, p_expires_at)
        ON CONFLICT (tenant, key) DO UPDATE SET tries = c.tries + 1 RETURNING id INTO claim;
    END IF;
    IF claim = p_id THEN
        INSERT INTO hookline.sealed VALUES (p_id, p_id, p_sealed);
    END IF;
    RETURN QUERY SELECT id, bytes FROM hookline.sealed WHERE id = claim;
END $$;


--
-- Name: count_filter_errors(uuid[]); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.count_filter_errors(p_endpoints uuid[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    ids      uuid[];
    counts   bigint[];
    outdated tid[];
BEGIN
    SELECT array_agg(id), array_agg(errors + coalesce(f.count, 0)), array_agg(f.ctid) INTO ids, counts, outdated
    FROM (SELECT id, count(*) AS errors FROM unnest(p_endpoints) AS id GROUP BY id) erred
    LEFT JOIN LATERAL (SELECT ctid, count FROM hookline.filter_errors WHERE endpoint_id = id ORDER BY count DESC LIMIT 1) f ON true;
    DELETE FROM hookline.filter_errors WHERE ctid = ANY (outdated);
    INSERT INTO hookline.filter_errors SELECT unnest(ids), unnest(counts);
END $$;


--
-- Name: count_messages(text[], bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.count_messages(p_tenants text[], p_after bigint) RETURNS bigint[]
    LANGUAGE plpgsql STABLE STRICT
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT (SELECT count(*) FROM (
            SELECT FROM hookline.events WHERE kind = 'message.published' AND tenant = ANY (ARRAY[wanted]) AND position > p_after
              AND get_byte(uuid_send(id), 6) >> 4 <> 8
            ORDER BY tenant, position) messages)
        FROM unnest(p_tenants) AS wanted);
END $$;


--
-- Name: defer(text, bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.defer(p_tenant text, p_position bigint) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    newest record;
BEGIN
    SELECT ctid, routed INTO newest FROM hookline.deferrals WHERE tenant = p_tenant ORDER BY position DESC, routed DESC LIMIT 1;
    IF newest.routed THEN
        UPDATE hookline.deferrals SET position = p_position, routed = false WHERE ctid = newest.ctid;
    -- Until the upgrade that brings deferrals is finished, the router reads the whole log.
    ELSIF NOT FOUND AND (SELECT finished >= 16 FROM hookline.schema_state WHERE only_row) THEN
        INSERT INTO hookline.deferrals VALUES (p_tenant, p_position, false);
    END IF;
END $$;


--
-- Name: erase_by_key(bigint, bigint, integer, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.erase_by_key(p_epoch bigint, p_task bigint, p_scan integer, p_budget integer, OUT verdict bigint, OUT last_change bigint, OUT server timestamp with time zone, OUT endpoints uuid[], OUT erased bigint, OUT ended boolean) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET jit TO 'off'
    SET lock_timeout TO '5s'
    AS $$
DECLARE
    request    hookline.events := (SELECT e FROM hookline.events e WHERE position = p_task);
    v_progress bigint;
    m          record;
    positions  bigint[] := '{}';
    ids        uuid[] := '{}';
    room       integer := p_budget;
    pending    tid[] := '{}';
    v_counted  integer := 0;
BEGIN
    PERFORM FROM hookline.retention FOR SHARE; -- a removal would lock the same payloads, in another order
    SELECT progress, queued INTO STRICT v_progress, erased FROM hookline.tasks WHERE position = p_task;
    ended := true;
    FOR m IN SELECT * FROM hookline.messages_of_key(request.tenant, request.data -> 'erasure', v_progress, p_task, p_scan) LOOP
        v_progress := m.position;
        IF m.bytes IS NOT NULL THEN
            positions := positions || m.position;
            ids := ids || m.id;
            room := room - 4 - m.bytes / 4000;
        END IF;
        ended := room > 0 AND NOT m.ends_scan;
        EXIT WHEN NOT ended;
    END LOOP;

    PERFORM hookline.lock_for_router(p_epoch);
    SELECT * INTO verdict, last_change, server FROM hookline.next_verdict();
    FOR n IN 1 .. cardinality(positions) LOOP
        pending := pending || ARRAY(
            SELECT ctid FROM hookline.backlog WHERE message = ANY (ARRAY[positions[n]]) ORDER BY message LIMIT p_budget - cardinality(pending));
        IF cardinality(pending) = p_budget THEN
            v_progress := positions[n] - 1;
            ended := false;
            EXIT;
        END IF;
        PERFORM hookline.erase_message(request.tenant, ids[n], positions[n]);
        v_counted := v_counted + 1;
    END LOOP;
    erased := erased + v_counted;
    endpoints := hookline.store_cancellation(verdict, p_task, pending, v_counted, v_progress, false);
END $$;


--
-- Name: erase_message(text, uuid, bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.erase_message(p_tenant text, p_id uuid, p_position bigint) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    UPDATE hookline.idempotency_keys SET key = hookline.hashed_key(key)
    WHERE tenant = p_tenant COLLATE "C" AND key = (SELECT idempotency_key FROM hookline.payloads WHERE message_id = p_id) AND message_id = p_id;
    UPDATE hookline.payloads SET data = NULL, idempotency_key = NULL, ordering_key = NULL WHERE message_id = p_id;
    DELETE FROM hookline.responses WHERE message = p_position;
END $$;


--
-- Name: events_of(text, uuid, bigint, bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.events_of(p_tenant text, p_endpoint uuid, p_first bigint, p_last bigint) RETURNS text
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $_$
BEGIN
    RETURN format(CASE
        WHEN p_tenant = '' THEN 'SELECT * FROM hookline.events WHERE position BETWEEN %3$s AND %4$s'
        WHEN p_endpoint <> '00000000-0000-0000-0000-000000000000' THEN
            'SELECT * FROM hookline.events WHERE endpoint_id = %2$L AND position BETWEEN %3$s AND %4$s'
        -- With more endpoints than events, it is less work to look up the endpoint of each event.
        WHEN EXISTS (SELECT FROM hookline.endpoints WHERE tenant = p_tenant COLLATE "C" OFFSET greatest(0, p_last - p_first)) THEN $query$
            SELECT * FROM hookline.events e WHERE position BETWEEN %3$s AND %4$s
              AND coalesce(tenant, (SELECT tenant FROM hookline.endpoints WHERE id = e.endpoint_id AND created > %5$s)) = %1$L$query$
        ELSE $query$
            SELECT * FROM hookline.events WHERE kind = 'message.published' AND tenant = %1$L AND position BETWEEN %3$s AND %4$s
            UNION ALL
            SELECT a.* FROM hookline.endpoints p,
                 LATERAL (SELECT * FROM hookline.events WHERE endpoint_id = p.id AND position BETWEEN %3$s AND %4$s
                          ORDER BY endpoint_id, position OFFSET 0) a
            WHERE p.tenant = %1$L AND p.created > %5$s$query$ END,
        p_tenant, p_endpoint, p_first, p_last, hookline.tenant_floor(p_tenant));
END $_$;


--
-- Name: evict_expired(uuid); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.evict_expired(p_except uuid) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    expired uuid;
BEGIN
    FOR expired IN SELECT id FROM hookline.nodes WHERE id IS DISTINCT FROM p_except AND expires_at < clock_timestamp() LOOP
        -- A frozen node may have stopped in the middle of a statement, holding locks.
        PERFORM pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE application_name = 'hookline ' || expired AND usename = current_user AND state <> 'idle';
        IF EXISTS (SELECT FROM hookline.finishing WHERE node_id = expired) THEN
            PERFORM FROM hookline.log_head FOR UPDATE; -- whoever takes over those endpoints sees all that it wrote
        END IF;
        DELETE FROM hookline.nodes WHERE id IN (
            SELECT id FROM hookline.nodes WHERE id = expired AND expires_at < clock_timestamp() FOR UPDATE SKIP LOCKED);
    END LOOP;
END $$;


--
-- Name: failed_in_outage(bigint, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.failed_in_outage(p_task bigint, p_limit integer, OUT endpoint uuid, OUT causes bigint[], OUT messages bigint[]) RETURNS record
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    failed_after bigint;
BEGIN
    SELECT endpoint_id, (data ->> 'reopen_after')::bigint INTO STRICT endpoint, failed_after FROM hookline.events WHERE position = p_task;
    IF failed_after IS NULL OR (SELECT done OR progress > 0 FROM hookline.tasks WHERE position = p_task) OR hookline.is_cancelled(endpoint, p_task) THEN
        RETURN;
    END IF;
    SELECT array_agg(cause), array_agg(message) INTO causes, messages FROM (
        SELECT cause, message FROM hookline.finished f
        WHERE endpoint_id = endpoint AND status <> 'succeeded' AND status BETWEEN 'failed' AND 'failed'
          AND CASE WHEN attempts[cardinality(attempts)] > failed_after THEN
              -- One that failed on its filter has not passed it.
              (SELECT error IS NULL OR error NOT LIKE 'not sent:%' FROM hookline.events WHERE position = f.attempts[cardinality(f.attempts)])
              AND (SELECT data IS NOT NULL FROM hookline.payloads WHERE message_id = (SELECT id FROM hookline.events WHERE position = f.message))
              AND (SELECT true FROM hookline.pending_of(f.message, endpoint) LIMIT 1) IS NULL
              AND NOT (SELECT bool_or(cause > f.cause OR status = 'succeeded') FROM hookline.finished WHERE message = f.message AND endpoint_id = endpoint)
              AND NOT hookline.is_cancelled(endpoint, f.cause) END
        ORDER BY status DESC, cause DESC, message DESC LIMIT p_limit) failed;
END $$;


--
-- Name: failure_rate(text, uuid, timestamp with time zone); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.failure_rate(p_tenant text, p_endpoint uuid, p_now timestamp with time zone) RETURNS TABLE(rate double precision)
    LANGUAGE sql STABLE
    AS $$
    SELECT (1 - sum(succeeded) / nullif(sum(attempts), 0))::float8 FROM (
        SELECT attempts, succeeded FROM hookline.stats
        WHERE tenant = p_tenant COLLATE "C" AND endpoint_id = p_endpoint AND minutes = 60 AND start >= date_bin('1 hour', p_now - interval '1 hour', 'epoch')
        UNION ALL
        (SELECT (result IS NOT NULL)::integer, (result = 'succeeded')::integer FROM hookline.events
         WHERE endpoint_id BETWEEN p_endpoint AND p_endpoint AND position > (SELECT through FROM hookline.stats_offset)
         ORDER BY endpoint_id DESC, position DESC LIMIT 1000)) counts
$$;


--
-- Name: fence(); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.fence() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM hookline.check_fence();
    RETURN NULL;
END $$;


--
-- Name: find_key(text, text); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.find_key(p_tenant text, p_key text) RETURNS TABLE(row_id tid, message_id uuid, "timestamp" timestamp with time zone, fingerprint bytea, "position" bigint)
    LANGUAGE sql STABLE
    AS $$
    SELECT ctid, message_id, timestamp, fingerprint, position FROM hookline.idempotency_keys WHERE tenant = p_tenant AND key = p_key
    UNION ALL
    SELECT ctid, message_id, timestamp, fingerprint, position FROM hookline.idempotency_keys
    WHERE tenant = p_tenant AND key = hookline.hashed_key(p_key)
    LIMIT 1
$$;


--
-- Name: first_deferred(text); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.first_deferred(p_tenant text) RETURNS SETOF bigint
    LANGUAGE sql STABLE
    AS $$
    SELECT position FROM (SELECT position, routed FROM hookline.deferrals WHERE tenant = p_tenant
                          ORDER BY position DESC, routed DESC LIMIT 1) newest
    WHERE NOT routed
$$;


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
-- Name: fold_tasks(); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.fold_tasks() RETURNS TABLE("position" bigint, kind hookline.event_kind, endpoint_id uuid, first_cause bigint, last_cause bigint, message bigint, progress bigint, queued bigint, skipped bigint, done boolean)
    LANGUAGE sql STABLE
    AS $$
    SELECT e.position, e.kind, e.endpoint_id, t.*,
           coalesce(steps.progress, 0), coalesce(steps.queued, 0), coalesce(steps.skipped, 0), coalesce(steps.done, false)
    FROM hookline.events e CROSS JOIN hookline.task_of(e.position, e.kind, e.data) t
    LEFT JOIN (
        SELECT task, max(progress) AS progress, sum(CASE WHEN cancels THEN 0 ELSE cardinality(messages) END + named) AS queued,
               sum(skipped) AS skipped, bool_or(done) AS done
        FROM hookline.verdicts WHERE task IS NOT NULL GROUP BY task) steps ON steps.task = e.position
    WHERE e.kind > 'attempt.finished'
$$;


--
-- Name: follow(bigint, bigint, bigint, text[]); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.follow(p_after bigint, p_before bigint, p_position bigint, p_tenants text[], OUT server timestamp with time zone, OUT head bigint, OUT head_id uuid, OUT swept bigint, OUT verdict bigint, OUT changes jsonb, OUT endpoints uuid[], OUT tenants text[], OUT rewinds boolean[], OUT deferred_from bigint[]) RETURNS record
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    SELECT pg_postmaster_start_time(), hookline.head(), position, (SELECT number FROM hookline.verdicts ORDER BY number DESC LIMIT 1)
    INTO server, head, swept, verdict FROM hookline.swept();
    head_id := (SELECT id FROM hookline.events WHERE position = head);
    IF least(verdict, p_before - 1) > p_after THEN
        SELECT array_agg(id), array_agg(coalesce((SELECT tenant FROM hookline.endpoints e WHERE e.id = named.id), '')), array_agg(rewound)
        INTO endpoints, tenants, rewinds
        FROM (SELECT DISTINCT unnest(endpoint_ids || woken) AS id, cancels OR hastened IS NOT NULL AS rewound
              FROM hookline.verdicts WHERE number > p_after AND number < p_before) named;
    END IF;
    IF head > p_position THEN
        changes := hookline.read_changes(NULL, p_position, head);
    END IF;
    IF cardinality(p_tenants) > 0 THEN
        deferred_from := ARRAY(SELECT coalesce((SELECT * FROM hookline.first_deferred(tenant)), 0) FROM unnest(p_tenants) AS tenant);
    END IF;
END $$;


--
-- Name: follow_from(bigint, uuid); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.follow_from(p_known bigint, p_known_id uuid) RETURNS TABLE(server timestamp with time zone, head bigint, verdict bigint, whole boolean)
    LANGUAGE sql STABLE
    AS $$
    SELECT pg_postmaster_start_time(), hookline.head(), (SELECT number FROM hookline.verdicts ORDER BY number DESC LIMIT 1),
           p_known <= r.position OR EXISTS (SELECT FROM hookline.events WHERE position = p_known AND id = p_known_id)
    FROM hookline.swept() r WHERE NOT pg_is_in_recovery()
$$;


--
-- Name: forget_replays(bigint[]); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.forget_replays(p_positions bigint[]) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    DELETE FROM hookline.replays r WHERE position = ANY (p_positions) AND (
        SELECT true FROM hookline.backlog WHERE endpoint_id = r.endpoint_id AND cause BETWEEN r.position AND r.position
        ORDER BY cause, message LIMIT 1) IS NULL;
END $$;


--
-- Name: hashed_key(text); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.hashed_key(p_key text) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT chr(1) || encode(sha256(convert_to(p_key, 'UTF8')), 'hex')
$$;


--
-- Name: hasten_misdated(bigint, timestamp with time zone, bigint, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.hasten_misdated(p_epoch bigint, p_now timestamp with time zone, p_after bigint, p_limit integer) RETURNS bigint
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET lock_timeout TO '5s'
    AS $$
DECLARE
    future    timestamptz := p_now + interval '2s';
    v_through bigint;
    misdated  tid[];
BEGIN
    IF (SELECT occurred_at <= future FROM hookline.events ORDER BY position DESC LIMIT 1)
       AND NOT EXISTS (SELECT FROM hookline.setbacks WHERE set_from > future) THEN
        RETURN NULL;
    END IF;
    v_through := (SELECT message FROM hookline.backlog WHERE message > p_after ORDER BY message OFFSET p_limit LIMIT 1);
    misdated := ARRAY(
        SELECT ctid FROM hookline.backlog b WHERE message > p_after AND message <= coalesce(v_through, 9223372036854775807)
          AND CASE WHEN due_at > p_now THEN (SELECT started_at > future FROM hookline.events WHERE position = b.attempts[cardinality(b.attempts)]) END
        ORDER BY message);
    IF cardinality(misdated) > 0 THEN
        PERFORM hookline.lock_for_router(p_epoch);
        WITH made_due AS (
            UPDATE hookline.backlog SET due_at = p_now WHERE ctid = ANY (misdated)
            RETURNING endpoint_id, cause, message, cardinality(attempts) AS attempts)
        INSERT INTO hookline.verdicts (number, through, decided_at, hastened, woken)
        SELECT (SELECT number FROM hookline.next_verdict()), hookline.head(), p_now, jsonb_agg(made_due), array_agg(DISTINCT endpoint_id)
        FROM made_due HAVING count(*) > 0;
    END IF;
    RETURN v_through;
END $$;


--
-- Name: hasten_retries(bigint, bigint, timestamp with time zone, integer, timestamp with time zone, bigint, bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.hasten_retries(p_epoch bigint, p_task bigint, p_now timestamp with time zone, p_limit integer, p_due_at timestamp with time zone, p_cause bigint, p_message bigint, OUT verdict bigint, OUT last_change bigint, OUT server timestamp with time zone, OUT last_due_at timestamp with time zone, OUT last_cause bigint, OUT last_message bigint, OUT ended boolean) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET jit TO 'off'
    SET lock_timeout TO '5s'
    AS $$
DECLARE
    v_endpoint uuid := (SELECT endpoint_id FROM hookline.tasks WHERE position = p_task);
    v_send_now boolean := (SELECT kind = 'backlog.hastened' FROM hookline.tasks WHERE position = p_task);
    retry      record;
    v_ended_at timestamptz;
    v_delay    interval;
    seen       integer := 0;
    chosen     tid[] := '{}';
    v_times    timestamptz[] := '{}';
    v_hastened jsonb;
    v_counted  integer;
BEGIN
    IF p_due_at <= p_now THEN
        p_due_at := p_now;
        p_cause := 9223372036854775807;
    END IF;
    SELECT p_due_at, p_cause, p_message INTO last_due_at, last_cause, last_message;
    FOR retry IN
        SELECT ctid, due_at, cause, message, attempts[cardinality(attempts)] AS attempt FROM hookline.backlog
        WHERE endpoint_id = v_endpoint AND (due_at, cause, message) > (p_due_at, p_cause, p_message) AND due_at IS NOT NULL
        ORDER BY due_at, cause, message LIMIT p_limit
    LOOP
        seen := seen + 1;
        last_due_at := retry.due_at;
        last_cause := retry.cause;
        last_message := retry.message;
        IF v_send_now THEN
            CONTINUE WHEN (retry.attempt < p_task) IS NOT TRUE;
            v_times := v_times || p_now;
        ELSE
            SELECT started_at + duration_us * interval '1 microsecond', hookline.scheduled_delay(v_endpoint, number - coalesce(spared, 0))
            INTO v_ended_at, v_delay FROM hookline.events WHERE position = retry.attempt;
            CONTINUE WHEN (retry.due_at > v_ended_at + 1.1 * v_delay) IS NOT TRUE;
            v_times := v_times || greatest(p_now, v_ended_at + (1 + random() / 10) * v_delay);
        END IF;
        chosen := chosen || retry.ctid;
    END LOOP;
    ended := seen < p_limit;

    PERFORM hookline.lock_for_router(p_epoch);
    SELECT * INTO verdict, last_change, server FROM hookline.next_verdict();
    -- A row that has changed meanwhile has had its attempt.
    WITH made_due AS (
        UPDATE hookline.backlog SET due_at = v_times[array_position(chosen, ctid)] WHERE ctid = ANY (chosen)
        RETURNING endpoint_id, cause, message, cardinality(attempts) AS attempts, nullif(due_at, p_now) AS due_at)
    SELECT jsonb_strip_nulls(jsonb_agg(made_due)), count(*) INTO v_hastened, v_counted FROM made_due;
    UPDATE hookline.tasks SET queued = queued + v_counted, done = ended WHERE position = p_task AND NOT done;
    IF NOT FOUND THEN
        RAISE 'task % has moved on', p_task USING ERRCODE = 'serialization_failure';
    END IF;
    INSERT INTO hookline.verdicts (number, through, decided_at, task, named, done, hastened, woken)
    VALUES (verdict, p_task, p_now, p_task, v_counted, ended, v_hastened, ARRAY[v_endpoint]);
END $$;


--
-- Name: head(); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.head() RETURNS bigint
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN greatest((SELECT position FROM hookline.events ORDER BY position DESC LIMIT 1),
                    (SELECT position FROM hookline.swept()));
END $$;


--
-- Name: heartbeat(uuid, bigint, interval, boolean, text, smallint[], smallint[], uuid[], smallint[], bytea[]); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.heartbeat(p_id uuid, p_beat bigint, p_ttl interval, p_delivers boolean, p_address text, p_held smallint[], p_wanted smallint[], p_finishing uuid[], p_finishing_partitions smallint[], p_keys bytea[], OUT epochs bigint[], OUT finishing uuid[], OUT peers jsonb, OUT upgrading boolean, OUT sealing_key bytea, OUT server timestamp with time zone) RETURNS record
    LANGUAGE plpgsql
    SET lock_timeout TO '2s'
    SET jit TO 'off'
    AS $$
BEGIN
    server := pg_postmaster_start_time();
    upgrading := hookline.version_of(p_id::text) > (SELECT finished FROM hookline.schema_state);
    PERFORM hookline.redate_nodes(p_id, p_ttl);
    INSERT INTO hookline.nodes AS n (id, beat, expires_at, delivers, address, keys)
    VALUES (p_id, p_beat, clock_timestamp() + p_ttl, p_delivers AND NOT upgrading, p_address, p_keys)
    ON CONFLICT (id) DO UPDATE
        SET beat = excluded.beat, expires_at = excluded.expires_at, delivers = excluded.delivers, address = excluded.address
        WHERE n.beat < excluded.beat;
    IF NOT FOUND THEN
        RAISE 'heartbeat % was overtaken', p_beat;
    END IF;
    PERFORM hookline.evict_expired(p_id);
    sealing_key := (SELECT substring(bytes FOR 5) FROM hookline.sealed WHERE id = '00000000-0000-0000-0000-000000000000');

    DELETE FROM hookline.finishing WHERE node_id = p_id AND endpoint_id NOT IN (SELECT unnest(p_finishing));
    -- Only as the lease goes can an endpoint be kept: a node that was evicted has no claim to any.
    WITH freed AS (UPDATE hookline.leases SET node_id = NULL WHERE node_id = p_id AND partition <> ALL (p_held) RETURNING partition, epoch)
    INSERT INTO hookline.finishing
    SELECT id, partition, epoch, p_id FROM freed JOIN unnest(p_finishing, p_finishing_partitions) AS busy (id, partition) USING (partition)
    ON CONFLICT DO NOTHING;
    IF NOT upgrading AND sealing_key = ANY (p_keys)
       AND EXISTS (SELECT FROM hookline.leases WHERE node_id IS NULL AND partition = ANY (p_wanted)) THEN
        -- Appends check epochs under this lock, so the new owner sees all that the old one wrote.
        PERFORM FROM hookline.log_head FOR UPDATE;
        -- By a random step, so that an epoch which a failover has lost is not given out again.
        UPDATE hookline.leases SET node_id = p_id, epoch = epoch + 1 + (random() * 1e8)::bigint
        WHERE node_id IS NULL AND partition = ANY (p_wanted);
    END IF;

    SELECT array_agg(CASE WHEN node_id = p_id THEN epoch END ORDER BY partition) INTO epochs FROM hookline.leases;
    finishing := ARRAY(SELECT endpoint_id FROM hookline.finishing f WHERE epochs[f.partition + 1] IS NOT NULL);
    SELECT coalesce(jsonb_agg(jsonb_build_object('id', id, 'member', member, 'delivers', delivers, 'address', address,
        'version', hookline.version_of(id::text),
        'works_in', ARRAY(SELECT partition FROM hookline.leases WHERE node_id = nodes.id
                          UNION SELECT partition FROM hookline.finishing WHERE node_id = nodes.id)) ORDER BY id), '[]')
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
-- Name: hold_tenant(text, boolean); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.hold_tenant(p_tenant text, p_revive boolean) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    PERFORM FROM hookline.tenants WHERE id = p_tenant COLLATE "C" FOR KEY SHARE;
    RETURN p_revive OR NOT EXISTS (SELECT FROM hookline.deleted_tenants WHERE tenant = p_tenant COLLATE "C");
END $$;


--
-- Name: is_cancelled(uuid, bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.is_cancelled(p_endpoint uuid, p_cause bigint) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    RETURN EXISTS (SELECT FROM hookline.tasks WHERE endpoint_id = p_endpoint AND first_cause <= p_cause AND last_cause >= p_cause);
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
    attempts bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    undecided boolean DEFAULT false NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.05', autovacuum_vacuum_threshold='10000', autovacuum_vacuum_cost_delay='1', vacuum_truncate='false', vacuum_index_cleanup='on');


--
-- Name: lane_after(uuid, bigint, jsonb); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.lane_after(p_endpoint uuid, p_lane bigint, p_ended jsonb) RETURNS SETOF hookline.backlog
    LANGUAGE sql STABLE
    AS $$
    SELECT * FROM hookline.backlog
    WHERE endpoint_id = p_endpoint AND lane <> 0 AND lane <= p_lane AND (lane, cause, message) > (
        p_lane, coalesce((p_ended -> p_lane::text -> 'Cause')::bigint, -1), coalesce((p_ended -> p_lane::text -> 'Message')::bigint, -1))
    ORDER BY lane, cause, message
$$;


--
-- Name: lane_in(bigint, boolean); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.lane_in(p_lane bigint, p_background boolean) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE WHEN p_background THEN p_lane & ~1::bigint ELSE p_lane END
$$;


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
    data jsonb,
    channels text[],
    hookline_us bigint,
    queue_us bigint,
    held_us bigint,
    earlier_us bigint,
    endpoint_version bigint,
    spared smallint
)
WITH (autovacuum_vacuum_scale_factor='0.05', vacuum_truncate='false');


--
-- Name: latency_of(hookline.events); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.latency_of(e hookline.events) RETURNS bigint[]
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE WHEN e.hookline_us IS NOT NULL THEN
        ARRAY[e.hookline_us, coalesce(e.queue_us, 0), coalesce(e.held_us, 0), e.duration_us + coalesce(e.earlier_us, 0)] END
$$;


--
-- Name: list_tenant(); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.list_tenant() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF tg_op = 'INSERT' OR (new.name, new.folded_name) IS DISTINCT FROM (old.name, old.folded_name) THEN
        INSERT INTO hookline.tenant_list (number, searched, id)
        VALUES (new.number, lower(new.id) || E'\n' || coalesce(new.folded_name, lower(new.name)) COLLATE "C", new.id)
        ON CONFLICT (id) DO UPDATE SET searched = excluded.searched;
    END IF;
    RETURN NULL;
END $$;


--
-- Name: load_messages(text, bigint[], bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.load_messages(p_tenant text, p_positions bigint[], p_budget bigint) RETURNS TABLE("position" bigint, id uuid, tenant text, type text, "timestamp" timestamp with time zone, accepted_at timestamp with time zone, traceparent text, channels text[], ordering_key text, data bytea)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
        SELECT position, id, tenant COLLATE "default", type COLLATE "default", timestamp, occurred_at, coalesce(traceparent, ''),
               channels, coalesce(ordering_key, ''), data
        FROM (SELECT e.*, p.*, sum(length(p.data)) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
              FROM unnest(p_positions) AS wanted (position),
                   LATERAL (SELECT position, id, tenant, type, timestamp, occurred_at, traceparent, channels FROM hookline.events
                            WHERE position = wanted.position LIMIT 1) e,
                   LATERAL (SELECT ordering_key, data FROM hookline.payloads WHERE message_id = e.id AND data IS NOT NULL LIMIT 1) p
              WHERE e.tenant = p_tenant) m
        WHERE coalesce(bytes_before, 0) < p_budget;
END $$;


--
-- Name: load_subscribers(text[], integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.load_subscribers(p_tenants text[], p_limit integer) RETURNS TABLE(head bigint, server timestamp with time zone, tenant text, id uuid, event_types jsonb, channels jsonb, filter text)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
        SELECT NULL::bigint, NULL::timestamptz, wanted, e.id, e.settings -> 'event_types', e.settings -> 'channels', e.settings ->> 'filter'
        FROM unnest(p_tenants) AS wanted,
             LATERAL (SELECT id, settings FROM hookline.endpoints WHERE tenant BETWEEN wanted AND wanted AND status IN ('active', 'paused')
                      ORDER BY tenant, created LIMIT p_limit) e
        UNION ALL
        SELECT hookline.head(), pg_postmaster_start_time(), NULL, NULL, NULL, NULL, NULL;
END $$;


--
-- Name: load_window(uuid, text, timestamp with time zone, bigint, bigint, integer, bigint[], timestamp with time zone, bigint, bigint, integer, bigint[], integer, integer, jsonb, boolean); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.load_window(p_endpoint uuid, p_ordering text, p_now timestamp with time zone, p_cause bigint, p_message bigint, p_limit integer, p_skip_lanes bigint[], p_due_at timestamp with time zone, p_due_cause bigint, p_due_message bigint, p_due_limit integer, p_lanes bigint[], p_lane_limit integer, p_newest_limit integer, p_ended jsonb, p_background boolean DEFAULT false) RETURNS TABLE(part text, cause bigint, message bigint, message_id uuid, lane bigint, attempts integer, queued_at timestamp with time zone, due_at timestamp with time zone, previous_cause bigint, previous_message bigint, verdict bigint, barred boolean, undecided boolean, replay uuid, rate double precision, has_background boolean, earlier bigint[], spared smallint, planned timestamp with time zone)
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
    v_replays bigint[] := ARRAY(SELECT * FROM hookline.background_of(p_endpoint));
    barrier   bigint;
    bars_all  boolean;
    last_cause bigint;
    blocked bigint[] := '{}';
BEGIN
    -- A replay that is still being queued bars what lies behind it in its queue.
    -- A catch-up bars everything while it puts failed deliveries back ahead of the others, and so does a cancellation by hand.
    SELECT min(position) FILTER (WHERE (position = ANY (v_replays)) = p_background),
           bool_or(kind = 'backlog.cancelled' OR progress = 0 AND (SELECT data ? 'reopen_after' FROM hookline.events WHERE position = t.position))
    INTO barrier, bars_all FROM hookline.tasks t WHERE endpoint_id = p_endpoint AND NOT done AND kind IN ('replay.requested', 'backlog.cancelled');
    IF bars_all THEN
        barrier := 0;
    END IF;
    last_cause := coalesce(barrier, 9223372036854775807);
    IF cardinality(p_skip_lanes) > 0 THEN
        blocked := ARRAY(
            SELECT s.lane FROM unnest(p_skip_lanes) AS s (lane),
                 LATERAL (SELECT cause, message FROM hookline.lane_after(p_endpoint, s.lane, p_ended) LIMIT 1) head
            WHERE (head.cause, head.message) <= (p_cause, p_message));
    END IF;
    RETURN QUERY
        SELECT d.part, d.cause, d.message, d.message_id, d.lane, cardinality(d.attempts), d.queued_at,
               nullif(d.due_at, '-infinity'), previous.cause, previous.message, NULL::bigint, NULL::boolean,
               d.undecided AND d.attempts = '{}', terms.id, terms.rate, NULL::boolean,
               tried.latency, tried.spared,
               -- It has been made due by hand, unless that was for a wrong clock: see hasten_misdated. Or it has
               -- been brought forward to a shorter schedule, which then also bounds the attempt that stays planned.
               CASE WHEN d.due_at < tried.due_at AND tried.started_at <= d.due_at + interval '2s' THEN (
                   SELECT least(tried.due_at, tried.ended_at + 1.1 * delay) FROM hookline.scheduled_delay(p_endpoint, tried.step) delay
                   WHERE d.due_at < tried.ended_at + delay) END
        FROM (
            -- Without a background replay the live queue is one stretch.
            (SELECT 'queue' AS part, b.*
             FROM (SELECT greatest(s.first_cause, p_cause) AS after_cause, CASE WHEN s.first_cause <= p_cause THEN p_message ELSE 0 END AS after_message,
                          s.last_cause AS through
                   FROM hookline.stretches_of(v_replays, p_background) s WHERE s.last_cause >= p_cause) stretch,
                  LATERAL (
                      (SELECT * FROM hookline.backlog
                       WHERE p_ordering = 'strict' AND endpoint_id = p_endpoint AND (cause, message) > (after_cause, after_message)
                       ORDER BY cause, message LIMIT p_limit)
                      UNION ALL
                      (SELECT * FROM hookline.backlog
                       WHERE p_ordering <> 'strict' AND endpoint_id = p_endpoint AND (lane <> ALL (blocked) OR cause > through)
                         AND (due_at, cause, message) > ('-infinity', after_cause, after_message) AND due_at <= '-infinity'
                       ORDER BY due_at, cause, message LIMIT p_limit)) b
             WHERE b.cause <= through LIMIT p_limit)
            UNION ALL
            (SELECT 'due', * FROM hookline.backlog
             WHERE endpoint_id = p_endpoint AND (due_at, cause, message) > (p_due_at, p_due_cause, p_due_message) AND due_at <= p_now
               AND (cause = ANY (v_replays)) = p_background
             ORDER BY due_at, cause, message LIMIT p_due_limit)
            UNION ALL
            (SELECT 'lane', b.* FROM unnest(p_lanes) AS l (lane),
                  LATERAL (SELECT * FROM hookline.lane_after(p_endpoint, l.lane, p_ended) LIMIT p_lane_limit) b)
            UNION ALL
            (SELECT 'newest', * FROM hookline.backlog
             WHERE endpoint_id = p_endpoint AND cause <= last_cause
             ORDER BY cause DESC, message DESC LIMIT p_newest_limit)
        ) d
        LEFT JOIN LATERAL (
            SELECT cause, message FROM hookline.backlog
            WHERE CASE WHEN p_ordering <> 'key' OR d.lane = 0 THEN false
                       -- Looking back from the first of a lane would pass over all that has ended.
                       WHEN p_ended ? d.lane::text THEN (
                           SELECT (cause, message) < (d.cause, d.message) FROM hookline.lane_after(p_endpoint, d.lane, p_ended) LIMIT 1)
                       ELSE true END
              AND endpoint_id = p_endpoint AND lane <> 0
              AND lane >= d.lane AND (lane, cause, message) < (d.lane, d.cause, d.message)
            ORDER BY lane DESC, cause DESC, message DESC LIMIT 1) previous ON true
        LEFT JOIN LATERAL (SELECT hookline.latency_of(e) AS latency, e.spared, e.started_at, e.due_at,
                                  e.started_at + e.duration_us * interval '1 microsecond' AS ended_at, e.number - coalesce(e.spared, 0) AS step
                           FROM hookline.events e
                           WHERE d.attempts <> '{}' AND position = d.attempts[cardinality(d.attempts)] LIMIT 1) tried ON true
        LEFT JOIN LATERAL (SELECT id, rate FROM hookline.replays WHERE d.cause <> d.message AND position = d.cause LIMIT 1) terms ON true
        WHERE (d.cause <= last_cause OR (d.part = 'due' AND last_cause > 0)) AND (d.cause = ANY (v_replays)) = p_background;

    part := 'summary';
    barred := barrier IS NOT NULL;
    has_background := v_replays <> '{}';
    verdict := (SELECT number FROM hookline.verdicts ORDER BY number DESC LIMIT 1);
    due_at := (SELECT due_at FROM hookline.backlog WHERE endpoint_id = p_endpoint AND due_at > p_now ORDER BY due_at LIMIT 1);
    IF cardinality(blocked) > 0 THEN
        SELECT cause, message INTO cause, message FROM hookline.backlog
        WHERE endpoint_id = p_endpoint AND cause <= last_cause ORDER BY cause DESC, message DESC LIMIT 1;
    END IF;
    RETURN NEXT;
END $$;


--
-- Name: lock_for_router(bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.lock_for_router(p_epoch bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true); -- nothing is sent that a crash could take back
    END IF;
    PERFORM FROM hookline.log_head FOR UPDATE;
    IF p_epoch <> (SELECT epoch FROM hookline.leases WHERE partition = 16) THEN
        RAISE 'another router has taken over' USING ERRCODE = 'serialization_failure';
    END IF;
END $$;


--
-- Name: lock_samples(); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.lock_samples() RETURNS void
    LANGUAGE sql
    AS $$
    SELECT pg_advisory_xact_lock(32476744987207027) -- "samples" in ASCII
$$;


--
-- Name: lost_deliveries(uuid); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.lost_deliveries(p_endpoint uuid) RETURNS TABLE(message bigint)
    LANGUAGE sql STABLE
    AS $$
    SELECT f.message FROM (
        SELECT message, cause, attempts FROM hookline.finished
        WHERE endpoint_id = p_endpoint AND status <> 'succeeded' AND status BETWEEN 'failed' AND 'failed'
        ORDER BY status DESC, cause DESC, message DESC LIMIT 100) f
    WHERE CASE WHEN attempts[cardinality(attempts)] >= (SELECT hookline.position_at(now() - interval '24 hours')) THEN (
            SELECT NOT bool_or(status = 'succeeded' OR status = 'failed' AND cause > f.cause) FROM (
                SELECT status, cause FROM hookline.finished WHERE message = ANY (ARRAY[f.message]) AND endpoint_id = p_endpoint
                ORDER BY message, cause) siblings)
        AND (SELECT true FROM hookline.pending_of(f.message, p_endpoint) LIMIT 1) IS NULL END
$$;


--
-- Name: messages_of_key(text, jsonb, bigint, bigint, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.messages_of_key(p_tenant text, p_erasure jsonb, p_after bigint, p_before bigint, p_limit integer) RETURNS TABLE("position" bigint, id uuid, bytes integer, ends_scan boolean)
    LANGUAGE sql STABLE
    AS $$
    SELECT * FROM (
        SELECT m.position, m.id, CASE WHEN m.lane = (p_erasure ->> 'lane')::bigint THEN (
                   SELECT pg_column_size(data) FROM hookline.payloads
                   WHERE message_id = m.id AND encode(sha256(convert_to(ordering_key, 'UTF8')), 'hex') = p_erasure ->> 'key_hash') END AS bytes,
               row_number() OVER (ROWS CURRENT ROW) = p_limit AS ends_scan
        FROM (SELECT e.position, e.id, e.lane FROM hookline.events e
              WHERE kind = 'message.published' AND tenant = ANY (ARRAY[p_tenant COLLATE "C"])
                AND e.position > greatest(p_after, (SELECT hookline.tenant_floor(p_tenant))) AND e.position < p_before
              ORDER BY tenant, e.position LIMIT p_limit) m) judged
    WHERE bytes IS NOT NULL OR ends_scan
$$;


--
-- Name: missing_event_types(timestamp with time zone, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.missing_event_types(p_since timestamp with time zone, p_limit integer) RETURNS TABLE(name text, messages bigint)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET max_parallel_workers_per_gather TO '0'
    AS $_$
DECLARE
    since timestamptz := date_bin('1 hour', p_since, 'epoch');
    tail  record := hookline.stats_tail('', since, 'infinity');
BEGIN
    RETURN QUERY EXECUTE format($query$
        SELECT type::text, sum(messages)::bigint
        FROM (SELECT type, messages FROM hookline.stats WHERE %2$s UNION ALL SELECT type, messages FROM (%1$s) tail WHERE %2$s) counted
        GROUP BY type HAVING sum(messages) > 0 AND NOT EXISTS (SELECT FROM hookline.event_types WHERE name = type)
        ORDER BY 2 DESC, 1 LIMIT $2$query$,
        hookline.stats_query(hookline.events_of('', '00000000-0000-0000-0000-000000000000', tail.first, tail.last)),
        $where$endpoint_id >= 'ffff0000-0000-0000-0000-000000000000' AND tenant = '' AND minutes = 60 AND start >= $1$where$)
    USING since, p_limit;
END $_$;


--
-- Name: new_work(bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.new_work(p_after bigint) RETURNS TABLE(tenant text, "position" bigint, kind text, endpoint_id uuid, background boolean)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN QUERY SELECT d.tenant COLLATE "default", d.position, 'message.published', NULL::uuid, false FROM hookline.deferrals d
                 WHERE NOT d.routed AND d.position > p_after ORDER BY d.position;
    RETURN QUERY SELECT (SELECT e.tenant COLLATE "default" FROM hookline.events e WHERE e.position = t.position), t.position, t.kind::text, t.endpoint_id,
                        coalesce((SELECT r.background FROM hookline.replays r WHERE r.position = t.position), false)
                 FROM hookline.tasks t WHERE t.position > p_after AND NOT t.done ORDER BY t.position;
    RETURN QUERY SELECT '', hookline.head(), '', NULL::uuid, false;
END $$;


--
-- Name: next_verdict(); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.next_verdict() RETURNS TABLE(number bigint, last_change bigint, server timestamp with time zone)
    LANGUAGE sql STABLE
    AS $$
    SELECT (SELECT number + 1 FROM hookline.verdicts ORDER BY number DESC LIMIT 1),
           coalesce((SELECT position FROM hookline.events WHERE kind > 'attempt.finished' ORDER BY position DESC LIMIT 1), 0),
           pg_postmaster_start_time()
$$;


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
-- Name: outage_of(text, uuid); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.outage_of(p_tenant text, p_endpoint uuid, OUT failed_after bigint, OUT missed_after bigint, OUT retained_since timestamp with time zone) RETURNS record
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    disabled    bigint;
    disabled_at timestamptz;
BEGIN
    SELECT position, occurred_at INTO disabled, disabled_at FROM hookline.events
    WHERE kind > 'attempt.finished' AND endpoint_id BETWEEN p_endpoint AND p_endpoint AND kind::text = 'endpoint.disabled'
    ORDER BY endpoint_id DESC, position DESC LIMIT 1;
    IF NOT FOUND THEN
        SELECT position, nullif(occurred_at, '-infinity') + interval '1 microsecond' INTO disabled, retained_since FROM hookline.retention;
    END IF;
    -- The attempt that disabled it is among those of the same commit, and says when the failures began.
    SELECT least(disabled, min(position) - 1, hookline.position_at(min((data ->> 'failing_since')::timestamptz)) - 1) INTO failed_after
    FROM (SELECT position, occurred_at, data FROM hookline.events
          WHERE result IS NOT NULL AND data IS NOT NULL AND endpoint_id BETWEEN p_endpoint AND p_endpoint AND position < disabled
          ORDER BY endpoint_id DESC, position DESC LIMIT 400) last
    WHERE occurred_at = disabled_at;
    -- As late as possible, so that it shows whether another replay starts early enough.
    missed_after := coalesce(
        (SELECT position - 1 FROM hookline.events
         WHERE kind = 'message.published' AND tenant = ANY (ARRAY[p_tenant COLLATE "C"]) AND position > disabled ORDER BY tenant, position LIMIT 1),
        (SELECT position FROM hookline.events ORDER BY position DESC LIMIT 1), disabled);
END $$;


--
-- Name: past_of(uuid); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.past_of(p_endpoint uuid) RETURNS TABLE(at timestamp with time zone, status text, number smallint, due_at timestamp with time zone, latency bigint[], circuit jsonb)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
        SELECT updated_at, settings ->> 'status', NULL::smallint, NULL::timestamptz, NULL::bigint[], NULL::jsonb
        FROM hookline.endpoint_snapshots WHERE id = p_endpoint ORDER BY through DESC LIMIT 1;
    RETURN QUERY
        SELECT occurred_at, data #>> '{settings,status}', NULL::smallint, NULL::timestamptz, NULL::bigint[], NULL::jsonb
        FROM (SELECT position, occurred_at, data FROM hookline.events WHERE kind > 'attempt.finished' AND endpoint_id = ANY (ARRAY[p_endpoint])
              ORDER BY endpoint_id DESC, position DESC LIMIT 64) changes
        WHERE data ? 'settings' ORDER BY position;
    RETURN QUERY
        SELECT (e).started_at + (e).duration_us * interval '1 microsecond', NULL::text, (e).number, (e).due_at, hookline.latency_of(e), (e).data
        FROM (SELECT e FROM hookline.events e WHERE endpoint_id = ANY (ARRAY[p_endpoint])
              ORDER BY endpoint_id DESC, position DESC LIMIT 64) latest
        WHERE (e).result IS NOT NULL ORDER BY (e).position;
END $$;


--
-- Name: pending_of(bigint, uuid); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.pending_of(p_message bigint, p_endpoint uuid) RETURNS TABLE(row_id tid, cause bigint, due_at timestamp with time zone)
    LANGUAGE sql STABLE
    AS $$
    SELECT ctid, cause, due_at FROM hookline.backlog WHERE message = ANY (ARRAY[p_message]) AND endpoint_id = p_endpoint ORDER BY message, cause
$$;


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
    low  bigint := greatest(0, (SELECT position + 1 FROM hookline.swept() WHERE occurred_at < moment),
                            (SELECT position FROM hookline.setbacks WHERE set_to < moment ORDER BY position DESC LIMIT 1));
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
    samples   tid[];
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
    IF cardinality(positions) = 0 AND cardinality(emptied) = 0 THEN
        PERFORM hookline.lock_samples();
        samples := ARRAY(SELECT ctid FROM hookline.backlog_samples WHERE tenant = v_tenant LIMIT p_budget);
        DELETE FROM hookline.backlog_samples WHERE ctid = ANY (samples);
        done := cardinality(samples) < p_budget;
    END IF;
END $$;


--
-- Name: raise_fence(integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.raise_fence(p_version integer) RETURNS boolean
    LANGUAGE plpgsql
    SET lock_timeout TO '500ms'
    AS $$
BEGIN
    IF (SELECT fence FROM hookline.schema_state) >= p_version THEN
        RETURN true;
    END IF;
    PERFORM hookline.evict_expired(NULL);
    IF EXISTS (SELECT FROM hookline.nodes WHERE hookline.version_of(id::text) < p_version) THEN
        RETURN false;
    END IF;
    -- A heartbeat or an append that is under way either ends before these locks, or meets the fence.
    LOCK hookline.nodes IN SHARE ROW EXCLUSIVE MODE;
    PERFORM FROM hookline.log_head FOR UPDATE;
    UPDATE hookline.schema_state SET fence = greatest(fence, p_version)
    WHERE NOT EXISTS (SELECT FROM hookline.nodes WHERE hookline.version_of(id::text) < p_version);
    RETURN FOUND;
END $$;


--
-- Name: rank_tenants(timestamp with time zone, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.rank_tenants(p_now timestamp with time zone, p_budget integer) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    noted   text[];
    expired text[] := ARRAY(SELECT id FROM hookline.tenant_list WHERE expires_at <= p_now ORDER BY expires_at LIMIT p_budget);
    held    text[];
BEGIN
    WITH taken AS (
        DELETE FROM hookline.unranked_tenants
        WHERE ctid = ANY (ARRAY(SELECT ctid FROM hookline.unranked_tenants LIMIT p_budget FOR UPDATE SKIP LOCKED)) RETURNING id)
    SELECT coalesce(array_agg(id), '{}') INTO noted FROM taken;
    held := ARRAY(SELECT id FROM hookline.tenant_list WHERE id = ANY (noted || expired) FOR UPDATE SKIP LOCKED);
    INSERT INTO hookline.unranked_tenants SELECT id FROM hookline.tenant_list WHERE id = ANY (noted) AND id <> ALL (held);

    UPDATE hookline.tenant_list t SET (messages, attempts, failed_attempts, expires_at) = (
        SELECT coalesce(sum(messages), 0), coalesce(sum(attempts), 0), coalesce(sum(attempts - succeeded), 0), min(start) + interval '25 hours'
        FROM (SELECT * FROM hookline.stats WHERE tenant = ANY (ARRAY[t.id]) AND endpoint_id = '00000000-0000-0000-0000-000000000000'
                AND minutes = 60 AND start > p_now - interval '25 hours' ORDER BY tenant, start) hours
    ), backlog = coalesce((
        SELECT pending FROM hookline.backlog_samples WHERE tenant = t.id AND endpoint_id = '00000000-0000-0000-0000-000000000000'
        ORDER BY start DESC LIMIT 1), 0)
    WHERE id = ANY (held);
    RETURN cardinality(held) > 0 AND p_budget IN (cardinality(noted), cardinality(expired));
END $$;


--
-- Name: read_backlog(text, uuid, timestamp with time zone, timestamp with time zone, interval); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.read_backlog(p_tenant text, p_endpoint uuid, p_since timestamp with time zone, p_until timestamp with time zone, p_step interval) RETURNS TABLE(step timestamp with time zone, peak bigint, pending bigint)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
DECLARE
    counted_since timestamptz := (SELECT min(start) FROM hookline.backlog_samples
                                  WHERE tenant = '' AND endpoint_id = '00000000-0000-0000-0000-000000000000');
BEGIN
    IF counted_since IS NULL OR counted_since >= p_until
       OR EXISTS (SELECT FROM hookline.tasks WHERE position = (SELECT hookline.tenant_floor(p_tenant)) AND NOT done) THEN
        RETURN;
    END IF;
    RETURN QUERY
        SELECT date_bin(p_step, greatest(start, p_since - p_step), p_since), max(peak), (max(ARRAY[date_part('epoch', start)::bigint, pending]))[2]
        FROM (SELECT start, peak, pending FROM hookline.backlog_samples
              WHERE tenant = p_tenant COLLATE "C" AND endpoint_id = p_endpoint AND start >= p_since AND start < p_until
              UNION ALL
              (SELECT start, peak, pending FROM hookline.backlog_samples
               WHERE tenant = p_tenant COLLATE "C" AND endpoint_id = p_endpoint AND start < p_since ORDER BY start DESC LIMIT 1)
              UNION ALL
              SELECT counted_since, 0, 0 WHERE NOT EXISTS (
                  SELECT FROM hookline.backlog_samples WHERE tenant = p_tenant COLLATE "C" AND endpoint_id = p_endpoint AND start <= counted_since)) samples
        GROUP BY 1 ORDER BY 1;
END $$;


--
-- Name: read_changes(text, bigint, bigint); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.read_changes(p_tenant text, p_after bigint, p_through bigint) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN (
        SELECT jsonb_agg(jsonb_build_object(
            'position', position, 'kind', kind, 'tenant', tenant, 'endpoint_id', endpoint_id, 'message_id', data -> 'message_id',
            'status', data #> '{settings,status}', 'event_types', data #> '{settings,event_types}', 'channels', data #> '{settings,channels}',
            'filter', data #> '{settings,filter}', 'terms', data -> 'terms', 'waiting', CASE WHEN data ? 'resumes' THEN ARRAY(
                SELECT id FROM hookline.endpoints e WHERE tenant = ANY (ARRAY[changes.tenant]) AND status = 'active'
                  AND (SELECT true FROM hookline.backlog WHERE endpoint_id = e.id ORDER BY cause, message LIMIT 1)
                ORDER BY tenant, created) END))
        FROM (SELECT position, kind, tenant, endpoint_id, data FROM hookline.events
              WHERE position > p_after AND position <= p_through AND kind > 'attempt.finished' ORDER BY position OFFSET 0) changes
        WHERE kind NOT IN ('breaker.opened', 'breaker.closed') AND (p_tenant IS NULL OR tenant = p_tenant));
END $$;


--
-- Name: read_deferred(text, bigint, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.read_deferred(p_tenant text, p_known bigint, p_limit integer) RETURNS TABLE("position" bigint, occurred_at timestamp with time zone, id uuid, type text, channels text[], lane bigint, traceparent text, since bigint, changes jsonb)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    v_first bigint := (SELECT * FROM hookline.first_deferred(p_tenant));
    v_last  bigint;
BEGIN
    IF v_first IS NULL THEN
        RETURN;
    END IF;
    FOR "position", occurred_at, id, type, channels, lane, traceparent IN
        SELECT e.position, e.occurred_at, e.id, e.type, e.channels, e.lane, e.traceparent FROM hookline.events e
        WHERE e.kind = 'message.published' AND e.tenant <= p_tenant COLLATE "C" AND (e.tenant, e.position) >= (p_tenant COLLATE "C", v_first)
        ORDER BY e.tenant, e.position LIMIT p_limit
    LOOP
        v_last := "position";
        RETURN NEXT;
    END LOOP;
    since := CASE WHEN p_known BETWEEN (SELECT r.position FROM hookline.swept() r) AND v_first
                  THEN p_known ELSE v_first - 1 END;
    changes := hookline.read_changes(p_tenant, since, v_last);
    RETURN NEXT;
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
    duration numeric NOT NULL,
    split bigint DEFAULT 0 NOT NULL,
    hookline_us numeric DEFAULT 0 NOT NULL,
    queue_us numeric DEFAULT 0 NOT NULL,
    held_us numeric DEFAULT 0 NOT NULL,
    receiver_us numeric DEFAULT 0 NOT NULL,
    hookline numeric DEFAULT 0 NOT NULL,
    queue numeric DEFAULT 0 NOT NULL,
    held numeric DEFAULT 0 NOT NULL,
    receiver numeric DEFAULT 0 NOT NULL,
    type text COLLATE pg_catalog."C"
)
WITH (fillfactor='80');


--
-- Name: read_stats(text, uuid, timestamp with time zone, timestamp with time zone, interval); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.read_stats(p_tenant text, p_endpoint uuid, p_since timestamp with time zone, p_until timestamp with time zone, p_step interval) RETURNS SETOF hookline.stats
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    SET max_parallel_workers_per_gather TO '0'
    AS $_$
DECLARE
    tail record := hookline.stats_tail(p_tenant, p_since, p_until);
BEGIN
    -- An hour's row serves if it lies within one step, and otherwise its minutes do.
    RETURN QUERY EXECUTE format($query$
        SELECT $1, $2, 0::smallint, date_bin($5, start, $3), %s, NULL::text
        FROM (SELECT s.* FROM hookline.stats h,
                   LATERAL (SELECT h.start >= $3 AND h.start + '1 hour' <= $4
                                   AND date_bin($5, h.start + '59 minutes', $3) <= h.start AS whole) fit,
                   LATERAL (SELECT h.* WHERE whole
                            UNION ALL
                            (SELECT * FROM hookline.stats WHERE NOT whole AND tenant = $1 AND endpoint_id = $2 AND minutes = 1
                               AND start >= greatest(h.start, $3) AND start < least(h.start + '1 hour', $4) OFFSET 0)) s
              WHERE $6 AND h.tenant = $1 AND h.endpoint_id = $2 AND h.minutes = 60 AND h.start > $3 - interval '1 hour' AND h.start < $4
              UNION ALL
              SELECT * FROM (%s) tail WHERE tenant = $1 AND endpoint_id = $2 AND minutes = 1 AND start >= $3 AND start < $4) s
        GROUP BY 4$query$,
        hookline.stats_measures('sum(%1$s)::%2$s'), hookline.stats_query(hookline.events_of(p_tenant, p_endpoint, tail.first, tail.last)))
    USING p_tenant COLLATE "C", p_endpoint, p_since, p_until, p_step, tail.stored;
END $_$;


--
-- Name: read_stats_groups(text, text, timestamp with time zone, timestamp with time zone, text, integer, text); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.read_stats_groups(p_tenant text, p_by text, p_since timestamp with time zone, p_until timestamp with time zone, p_sort text, p_limit integer, p_names text) RETURNS SETOF json
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET work_mem TO '64MB'
    SET max_parallel_workers_per_gather TO '0'
    AS $_$
DECLARE
    tail record := hookline.stats_tail(p_tenant, p_since, p_until);
    -- Hours serve from hours_since to hours_until. So does one at either end that has nothing outside the period.
    first_hour  timestamptz := date_bin('1 hour', p_since, 'epoch');
    last_hour   timestamptz := date_bin('1 hour', p_until, 'epoch');
    hours_since timestamptz := first_hour;
    hours_until timestamptz := last_hour;
BEGIN
    IF EXISTS (SELECT FROM hookline.stats WHERE tenant = p_tenant COLLATE "C" AND endpoint_id = '00000000-0000-0000-0000-000000000000'
                 AND minutes = 1 AND start >= first_hour AND start < p_since) THEN
        hours_since := first_hour + '1 hour';
    END IF;
    IF NOT EXISTS (SELECT FROM hookline.stats WHERE tenant = p_tenant COLLATE "C" AND endpoint_id = '00000000-0000-0000-0000-000000000000'
                     AND minutes = 1 AND start >= p_until AND start < last_hour + '1 hour') THEN
        hours_until := last_hour + '1 hour';
    END IF;
    hours_until := greatest(hours_until, hours_since);
    -- Histograms are summed only for the groups that are shown.
    RETURN QUERY EXECUTE format($query$
        WITH tail AS MATERIALIZED (SELECT * FROM (%1$s) tail WHERE %2$s AND minutes = 1 AND start >= $2 AND start < $3),
        counted AS NOT MATERIALIZED (
            SELECT * FROM hookline.stats WHERE $6 AND %2$s AND minutes = 1 AND start >= $2 AND start < least($4, $3)
            UNION ALL
            SELECT * FROM hookline.stats WHERE $6 AND %2$s AND minutes = 60 AND start >= $4 AND start < $5
            UNION ALL
            SELECT * FROM hookline.stats WHERE $6 AND %2$s AND minutes = 1 AND start >= greatest($5, $2) AND start < $3
            UNION ALL
            SELECT * FROM tail),
        top AS MATERIALIZED (
            SELECT ARRAY(SELECT %3$I FROM counted WHERE %3$I IS NOT NULL GROUP BY 1 HAVING %3$I ~ $8
                         ORDER BY %4$s DESC NULLS LAST, 1 LIMIT $7) AS names)
        SELECT to_json(g) FROM (SELECT %3$I AS name, %5$s FROM counted WHERE %3$I = ANY ((SELECT names FROM top)::text[]) GROUP BY 1) g
        ORDER BY array_position((SELECT names FROM top), name)$query$,
        hookline.stats_query(hookline.events_of(p_tenant, '00000000-0000-0000-0000-000000000000', tail.first, tail.last)),
        CASE p_by WHEN 'tenant' THEN $where$endpoint_id = '00000000-0000-0000-0000-000000000000' AND tenant <> '' AND tenant <> '_system'$where$
                  WHEN 'type' THEN $where$endpoint_id >= 'ffff0000-0000-0000-0000-000000000000' AND tenant = $1$where$ END,
        p_by,
        CASE p_sort WHEN 'messages' THEN 'sum(messages)' WHEN 'attempts' THEN 'sum(attempts)'
                    WHEN 'failed_attempts' THEN 'sum(attempts - succeeded)'
                    WHEN 'latency' THEN 'sum(hookline_us + queue_us + held_us + receiver_us) / nullif(sum(split), 0)' END,
        hookline.stats_measures('sum(%1$s) AS %1$s'))
    USING p_tenant COLLATE "C", p_since, p_until, hours_since, hours_until, tail.stored, p_limit, p_names;
END $_$;


--
-- Name: read_workloads(timestamp with time zone, uuid[], interval, interval); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.read_workloads(p_now timestamp with time zone, p_ids uuid[], p_window interval, p_slice interval) RETURNS TABLE(pending bigint, oldest_pending timestamp with time zone, oldest_untried timestamp with time zone, ready bigint, lanes bigint, paced boolean, retrying boolean, arrivals bigint, recent_since timestamp with time zone, attempts bigint, ended bigint, succeeded bigint, took interval, behind_since timestamp with time zone, failure_rate double precision, filter_errors bigint, lost bigint, stuck_since timestamp with time zone)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH slices AS MATERIALIZED (
        SELECT hookline.position_at(p_now - n * p_slice) AS first,
               hookline.position_at(p_now - (n - 1) * p_slice) AS next FROM generate_series(1, 3) AS n)
    SELECT (SELECT count(*) FROM (SELECT FROM hookline.backlog WHERE endpoint_id = e.id ORDER BY cause, message) pending),
           oldest.queued_at,
           (SELECT occurred_at FROM hookline.events WHERE position = (
                SELECT message FROM hookline.backlog WHERE endpoint_id = e.id AND due_at <= '-infinity' AND cause <= message
                ORDER BY due_at, cause, message LIMIT 1)),
           ready.count, ready.lanes, (SELECT rate FROM hookline.replays WHERE position = ready.first) IS NOT NULL,
           (SELECT true FROM hookline.backlog WHERE endpoint_id = e.id AND due_at > p_now ORDER BY due_at, cause, message LIMIT 1) IS NOT NULL,
           CASE WHEN recent.count = 0 THEN 0 ELSE (SELECT min((SELECT count(*) FROM (
                SELECT FROM hookline.backlog WHERE endpoint_id = e.id AND cause >= first AND cause < next AND cause <= message
                ORDER BY cause, message) arrived)) FROM slices) END,
           greatest(sample.since, recent.first_ended), recent.count, recent.ended, recent.succeeded, recent.took,
           (SELECT since FROM hookline.behind WHERE endpoint_id = e.id), (SELECT rate FROM hookline.failure_rate(e.tenant, e.id, p_now)),
           coalesce((SELECT count FROM hookline.filter_errors WHERE endpoint_id = e.id ORDER BY count DESC LIMIT 1), 0),
           (SELECT count(*) FROM hookline.lost_deliveries(e.id)), (SELECT queued_at FROM hookline.stuck_delivery(e.id))
    FROM unnest(p_ids) AS wanted (id)
    LEFT JOIN LATERAL (SELECT id, tenant, updated_at, settings FROM hookline.endpoints WHERE id = wanted.id LIMIT 1) e ON true
    LEFT JOIN LATERAL (SELECT queued_at FROM hookline.backlog WHERE endpoint_id = e.id ORDER BY cause, message LIMIT 1) oldest ON true
    CROSS JOIN LATERAL (
        SELECT greatest(p_now - p_window, oldest.queued_at, e.updated_at) AS since,
               greatest(64, 4 * (e.settings ->> 'max_in_flight')::integer) AS size) sample
    CROSS JOIN LATERAL (
        SELECT count(*), count(*) FILTER (WHERE lane = 0) + count(DISTINCT lane) FILTER (WHERE lane <> 0) AS lanes, min(cause) AS first
        FROM (SELECT lane, cause FROM hookline.backlog WHERE endpoint_id = e.id AND due_at <= p_now ORDER BY due_at, cause, message LIMIT 512) due) ready
    CROSS JOIN LATERAL (
        -- The attempt before a full sample only says where that begins.
        SELECT max(ended_at) FILTER (WHERE NOT counts) AS first_ended, count(*) FILTER (WHERE counts),
               count(*) FILTER (WHERE counts AND result <> 'pending') AS ended, count(*) FILTER (WHERE counts AND result = 'succeeded') AS succeeded,
               coalesce(sum(duration_us) FILTER (WHERE counts), 0) * interval '1 microsecond' AS took
        FROM (SELECT *, row_number() OVER () <= sample.size AS counts FROM (
            SELECT result, duration_us, started_at + duration_us * interval '1 microsecond' AS ended_at FROM hookline.events
            WHERE oldest.queued_at IS NOT NULL AND endpoint_id BETWEEN e.id AND e.id
              AND position >= (SELECT hookline.position_at(p_now - p_window))
            ORDER BY endpoint_id DESC, position DESC LIMIT sample.size + 1) newest) numbered
        WHERE ended_at > sample.since) recent;
END $$;


--
-- Name: redate_nodes(uuid, interval); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.redate_nodes(p_id uuid, p_ttl interval) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    moment   timestamptz := clock_timestamp();
    misdated uuid[] := ARRAY(
        SELECT id FROM hookline.nodes WHERE id <> p_id AND (
            expires_at > moment + interval '62s' OR
            expires_at < moment + p_ttl AND (SELECT expires_at < moment FROM hookline.nodes WHERE id = p_id))
        FOR NO KEY UPDATE SKIP LOCKED);
BEGIN
    IF cardinality(misdated) > 0 THEN
        UPDATE hookline.nodes SET expires_at = moment + p_ttl WHERE id = ANY (misdated);
    END IF;
END $$;


--
-- Name: release_claim(uuid); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.release_claim(p_id uuid) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    UPDATE hookline.claims SET tries = tries - 1 WHERE id = p_id;
    DELETE FROM hookline.claims WHERE id = p_id AND tries = 0;
    IF FOUND THEN
        DELETE FROM hookline.sealed WHERE id = p_id;
    END IF;
END $$;


--
-- Name: remove_endpoints(uuid[]); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.remove_endpoints(p_ids uuid[]) RETURNS void
    LANGUAGE sql
    AS $$
    DELETE FROM hookline.endpoints WHERE id = ANY (p_ids);
    DELETE FROM hookline.endpoint_snapshots WHERE id = ANY (p_ids);
    DELETE FROM hookline.filter_errors WHERE endpoint_id = ANY (p_ids);
    DELETE FROM hookline.replays WHERE endpoint_id = ANY (p_ids);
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
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    dealt     integer := cardinality(p_candidates);
    candidate record;
    messages  bigint[] := '{}';
    ids       uuid[] := '{}';
    passed    bigint[];
    replayed  bigint[];
BEGIN
    FOR candidate IN
        SELECT c.index, c.message, m.id,
               1 + (SELECT count(*) FROM hookline.finished WHERE message = c.message)
                 + coalesce((SELECT pg_column_size(data) / 2000 FROM hookline.payloads WHERE message_id = m.id), 0) AS rows
        FROM unnest(p_candidates) WITH ORDINALITY AS c (message, index),
             LATERAL (SELECT id FROM hookline.events WHERE position = c.message LIMIT 1) m
        WHERE c.message IS NOT NULL AND (
            SELECT true FROM hookline.backlog WHERE message = ANY (ARRAY[c.message]) ORDER BY message LIMIT 1) IS NULL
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
        WITH removed AS (DELETE FROM hookline.finished WHERE message = ANY (messages) RETURNING cause, message, attempts)
        SELECT ARRAY(SELECT attempt FROM removed, unnest(attempts) AS attempt WHERE attempt <= p_passed),
               ARRAY(SELECT cause FROM removed WHERE cause <> message AND cause <= p_passed) INTO passed, replayed;
        PERFORM hookline.forget_replays(replayed);
        DELETE FROM hookline.payloads WHERE message_id = ANY (ids);
        DELETE FROM hookline.responses WHERE message = ANY (messages);
        DELETE FROM hookline.carried_facts WHERE message = ANY (messages);
        DELETE FROM hookline.events WHERE position = ANY (messages || passed);
    END IF;
    RETURN dealt;
END $$;


--
-- Name: reopen_deliveries(bigint, bigint, bigint[], bigint[]); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.reopen_deliveries(p_epoch bigint, p_task bigint, p_causes bigint[], p_messages bigint[], OUT verdict bigint, OUT last_change bigint, OUT server timestamp with time zone) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET lock_timeout TO '5s'
    AS $$
DECLARE
    request    hookline.events := (SELECT e FROM hookline.events e WHERE position = p_task);
    v_reopened jsonb;
    v_counted  integer;
BEGIN
    PERFORM FROM hookline.retention FOR SHARE; -- no message is removed meanwhile
    PERFORM hookline.lock_for_router(p_epoch);
    SELECT * INTO verdict, last_change, server FROM hookline.next_verdict();
    IF (SELECT done OR progress > 0 FROM hookline.tasks WHERE position = p_task) OR hookline.is_cancelled(request.endpoint_id, p_task) THEN
        RAISE 'task % has moved on', p_task USING ERRCODE = 'serialization_failure';
    END IF;
    WITH failed AS (
        DELETE FROM hookline.finished WHERE ctid = ANY (ARRAY(
            SELECT f.ctid FROM unnest(p_causes, p_messages) AS d (cause, message),
                 LATERAL (SELECT ctid, status FROM hookline.finished
                          WHERE message = d.message AND endpoint_id = request.endpoint_id AND cause = d.cause LIMIT 1) f
            WHERE f.status = 'failed'))
        RETURNING *
    ), reopened AS (
        INSERT INTO hookline.backlog (endpoint_id, cause, message, message_id, lane, queued_at, attempts)
        SELECT f.endpoint_id, f.cause, f.message, m.id, hookline.lane_in(m.lane, (SELECT background FROM hookline.replays WHERE position = f.cause)),
               (SELECT queued_at FROM hookline.events WHERE position = f.attempts[1]), f.attempts
        FROM failed f, LATERAL (SELECT id, lane FROM hookline.events WHERE position = f.message LIMIT 1) m
        RETURNING endpoint_id, cause, message, cardinality(attempts) AS attempts)
    -- A replay of everything will count them as skipped, being pending by then.
    SELECT jsonb_agg(reopened), count(*) FILTER (WHERE request.data #>> '{replay,select}' = 'missed') INTO v_reopened, v_counted FROM reopened;
    UPDATE hookline.tasks SET queued = queued + v_counted WHERE position = p_task;
    INSERT INTO hookline.verdicts (number, through, task, named, hastened, woken)
    VALUES (verdict, p_task, p_task, v_counted, v_reopened, ARRAY[request.endpoint_id]);
END $$;


--
-- Name: replay_candidates(text, uuid, bigint, bigint, bigint[], integer, bigint, timestamp with time zone); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.replay_candidates(p_tenant text, p_endpoint uuid, p_after bigint, p_before bigint, p_named bigint[], p_limit integer, p_requested bigint, p_until timestamp with time zone) RETURNS TABLE("position" bigint, occurred_at timestamp with time zone, id uuid, type text, channels text[], lane bigint, erased boolean, pending boolean, succeeded boolean, latest_failed boolean)
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_custom_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET jit TO 'off'
    AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
        SELECT e.position, e.occurred_at, e.id, e.type COLLATE "default", e.channels, e.lane,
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
        LEFT JOIN LATERAL (SELECT cause FROM hookline.pending_of(e.position, p_endpoint) LIMIT 1) waiting ON true
        LEFT JOIN LATERAL (
            SELECT bool_or(status = 'succeeded') AS succeeded, max(cause) FILTER (WHERE status = 'failed') AS failed,
                   max(cause) AS latest, bool_or(p_requested <= ANY (attempts)) AS since_request
            FROM (SELECT * FROM hookline.finished WHERE message = ANY (ARRAY[e.position]) AND endpoint_id = p_endpoint
                  ORDER BY message, cause) f) ended ON true
        WHERE e.position < least(p_before, (SELECT hookline.position_at(p_until)));
END $$;


--
-- Name: replay_outcome(uuid, bigint, jsonb); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.replay_outcome(p_endpoint uuid, p_replay bigint, p_named jsonb, OUT sent bigint, OUT failed bigint, OUT cancelled bigint, OUT pending bigint, OUT last_due timestamp with time zone, OUT recent bigint, OUT recent_since timestamp with time zone) RETURNS record
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET enable_incremental_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    first_attempt bigint;
BEGIN
    SELECT count(*), max(due_at) INTO pending, last_due FROM (
        SELECT due_at FROM hookline.backlog WHERE endpoint_id = p_endpoint AND cause BETWEEN p_replay AND p_replay ORDER BY cause, message) b;
    SELECT count(*) INTO failed FROM (
        SELECT FROM hookline.finished WHERE endpoint_id = p_endpoint AND status = 'failed' AND cause BETWEEN p_replay AND p_replay ORDER BY cause, message) f;
    -- One that was cancelled while its request was out may have arrived all the same.
    SELECT count(*) INTO cancelled FROM (
        SELECT attempts FROM hookline.finished
        WHERE endpoint_id = p_endpoint AND status = 'cancelled' AND cause BETWEEN p_replay AND p_replay ORDER BY cause, message) f
    WHERE attempts = '{}' OR (SELECT result FROM hookline.events WHERE position = attempts[cardinality(attempts)]) IS DISTINCT FROM 'succeeded';
    SELECT count(*) - failed - cancelled INTO sent FROM (
        SELECT FROM hookline.finished WHERE endpoint_id = p_endpoint AND cause BETWEEN p_replay AND p_replay ORDER BY cause, message) f;

    IF p_named IS NOT NULL THEN
        SELECT sent + count(*) FILTER (WHERE status = 'succeeded'), failed + count(*) FILTER (WHERE status = 'failed'),
               cancelled + count(*) FILTER (WHERE status = 'cancelled'), pending + count(*) FILTER (WHERE status IS NULL), greatest(last_due, max(due_at))
        INTO sent, failed, cancelled, pending, last_due
        FROM jsonb_array_elements(p_named) AS named (message), LATERAL (
            (SELECT NULL::hookline.delivery_status AS status, due_at FROM hookline.pending_of(named.message::bigint, p_endpoint) WHERE cause < p_replay)
            UNION ALL
            (SELECT status, NULL FROM hookline.finished f
             WHERE f.message = ANY (ARRAY[named.message::bigint]) AND endpoint_id = p_endpoint AND cause < p_replay AND p_replay < ANY (attempts)
             ORDER BY f.message, cause)) adopted;
    END IF;

    last_due := nullif(last_due, '-infinity');
    recent := 0;
    IF pending > 0 THEN
        SELECT count(attempt), min(attempt) INTO recent, first_attempt FROM (
            SELECT attempts[cardinality(attempts)] AS attempt FROM hookline.finished
            WHERE endpoint_id = p_endpoint AND cause BETWEEN p_replay AND p_replay ORDER BY cause DESC, message DESC LIMIT 1000) f;
        recent_since := (SELECT started_at FROM hookline.events WHERE position = first_attempt);
    END IF;
END $$;


--
-- Name: roll_up_stats(integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.roll_up_stats(p_span integer) RETURNS boolean
    LANGUAGE plpgsql
    SET jit TO 'off'
    SET lock_timeout TO '5s'
    AS $_$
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
    EXECUTE 'INSERT INTO hookline.stats AS s SELECT * FROM hookline.stats_of_log($1, $2)
             ON CONFLICT (tenant, endpoint_id, minutes, start) DO UPDATE SET ' || hookline.stats_measures('%1$s = s.%1$s + excluded.%1$s')
    USING v_after, v_through;
    RETURN v_through < head;
END $_$;


--
-- Name: route_appended(bigint, timestamp with time zone, integer[], uuid[], text[], bigint[], timestamp with time zone, text[], bigint[], integer[], uuid[], boolean[], boolean[]); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.route_appended(p_base bigint, p_at timestamp with time zone, p_left_out integer[], m_id uuid[], m_tenant text[], m_lane bigint[], p_server timestamp with time zone, t_tenant text[], t_basis bigint[], d_message integer[], d_endpoint uuid[], d_delivers boolean[], d_erred boolean[], OUT deferred text[], OUT verdict bigint, OUT last_change bigint, OUT server timestamp with time zone) RETURNS record
    LANGUAGE plpgsql
    AS $$
DECLARE
    lowest_basis bigint; -- below it, retention may have removed changes
    oldest_basis bigint;
    changed      jsonb;
    positions    bigint[];
BEGIN
    -- No basis from another server is high enough: its log may have been longer than this one.
    SELECT v.number, v.last_change, v.server, CASE WHEN v.server = p_server THEN r.position ELSE 9223372036854775807 END
    INTO verdict, last_change, server, lowest_basis
    FROM hookline.next_verdict() v, hookline.swept() r;

    IF last_change > ANY (t_basis) THEN
        oldest_basis := (SELECT min(basis) FROM unnest(t_basis) AS basis WHERE basis >= lowest_basis);
        SELECT jsonb_object_agg(tenant, position) INTO changed -- of several, the last counts
        FROM (SELECT tenant, position, kind FROM hookline.events WHERE position > oldest_basis AND kind > 'attempt.finished'
              ORDER BY position OFFSET 0) changes
        WHERE hookline.changes_subscribers(kind);
    END IF;
    deferred := ARRAY(
        SELECT tenant FROM (SELECT unnest(t_tenant) AS tenant, unnest(t_basis) AS basis) t
        WHERE basis < lowest_basis OR basis < (changed ->> tenant)::bigint OR EXISTS (SELECT FROM hookline.first_deferred(t.tenant)));
    IF cardinality(deferred) > 0 THEN
        PERFORM hookline.defer(tenant, p_base + min(index)) FROM unnest(m_tenant) WITH ORDINALITY AS m (tenant, index)
        WHERE tenant = ANY (deferred) AND index <> ALL (p_left_out) GROUP BY tenant;
        p_left_out := p_left_out || ARRAY(
            SELECT index::integer FROM unnest(m_tenant) WITH ORDINALITY AS m (tenant, index) WHERE tenant = ANY (deferred));
    END IF;

    IF true = ANY (d_erred) THEN
        PERFORM hookline.count_filter_errors(ARRAY(
            SELECT endpoint_id FROM unnest(d_message, d_endpoint, d_erred) AS d (index, endpoint_id, erred)
            WHERE erred AND index <> ALL (p_left_out)));
    END IF;
    IF cardinality(p_left_out) > 0 OR false = ANY (d_delivers) THEN
        SELECT array_agg(index), array_agg(endpoint_id), array_agg(erred) INTO d_message, d_endpoint, d_erred
        FROM unnest(d_message, d_endpoint, d_delivers, d_erred) AS d (index, endpoint_id, delivers, erred)
        WHERE delivers AND index <> ALL (p_left_out);
    END IF;
    IF d_message IS NULL THEN
        verdict := 0;
        RETURN;
    END IF;
    positions := ARRAY(SELECT p_base + unnest(d_message));
    INSERT INTO hookline.backlog (endpoint_id, cause, message, message_id, lane, queued_at, undecided)
    SELECT endpoint_id, p_base + index, p_base + index, m_id[index], m_lane[index], p_at, erred
    FROM (SELECT unnest(d_message) AS index, unnest(d_endpoint) AS endpoint_id, unnest(d_erred) AS erred) d;
    INSERT INTO hookline.verdicts (number, through, decided_at, endpoint_ids, causes, messages, undecided)
    VALUES (verdict, positions[cardinality(positions)], p_at, d_endpoint, positions, positions, CASE WHEN true = ANY (d_erred) THEN d_erred END);
END $$;


--
-- Name: route_deferred(bigint, text, bigint, bigint, uuid[], bigint[], uuid[], bigint[], timestamp with time zone[], boolean[], uuid[]); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.route_deferred(p_epoch bigint, p_tenant text, p_first bigint, p_last bigint, p_endpoints uuid[], p_messages bigint[], p_message_ids uuid[], p_lanes bigint[], p_queued_at timestamp with time zone[], p_undecided boolean[], p_erred uuid[], OUT verdict bigint, OUT last_change bigint, OUT server timestamp with time zone, OUT deferred_from bigint) RETURNS record
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET lock_timeout TO '5s'
    AS $$
BEGIN
    INSERT INTO hookline.backlog (endpoint_id, cause, message, message_id, lane, queued_at, undecided)
    SELECT unnest(p_endpoints), unnest(p_messages), unnest(p_messages), unnest(p_message_ids), unnest(p_lanes), unnest(p_queued_at),
           unnest(p_undecided);

    PERFORM hookline.lock_for_router(p_epoch);
    deferred_from := coalesce((
        SELECT position FROM hookline.events
        WHERE kind = 'message.published' AND tenant <= p_tenant COLLATE "C" AND (tenant, position) > (p_tenant COLLATE "C", p_last)
        ORDER BY tenant, position LIMIT 1), 0);
    UPDATE hookline.deferrals SET position = greatest(deferred_from, p_last), routed = deferred_from = 0
    WHERE tenant = p_tenant COLLATE "C" AND position = p_first AND NOT routed;
    IF NOT FOUND THEN
        RAISE 'those messages have been routed' USING ERRCODE = 'serialization_failure';
    END IF;
    IF cardinality(p_erred) > 0 THEN
        PERFORM hookline.count_filter_errors(p_erred);
    END IF;
    SELECT * INTO verdict, last_change, server FROM hookline.next_verdict();
    INSERT INTO hookline.verdicts (number, through, endpoint_ids, causes, messages, undecided)
    VALUES (verdict, p_last, p_endpoints, p_messages, p_messages, CASE WHEN true = ANY (p_undecided) THEN p_undecided END);
END $$;


--
-- Name: routed_through(); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.routed_through() RETURNS bigint
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN coalesce((SELECT position - 1 FROM hookline.deferrals WHERE NOT routed ORDER BY position LIMIT 1), hookline.head());
END $$;


--
-- Name: sample_backlog(timestamp with time zone); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.sample_backlog(p_now timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    SET jit TO 'off'
    SET max_parallel_workers_per_gather TO '0'
    SET work_mem TO '64MB'
    SET lock_timeout TO '5s'
    AS $$
DECLARE
    this_minute timestamptz := date_bin('1 minute', p_now, 'epoch');
BEGIN
    PERFORM hookline.lock_samples();
    WITH counted AS MATERIALIZED (
        SELECT (SELECT tenant FROM hookline.endpoints WHERE id = endpoint_id) AS tenant, endpoint_id, count(*) AS pending
        FROM hookline.backlog GROUP BY endpoint_id
    ), changed AS (
        SELECT tenant, endpoint_id, coalesce(seen.pending, 0) AS pending, greatest(seen.pending, last.pending) AS peak, last.start, last.row_id
        FROM (SELECT * FROM counted
              UNION ALL SELECT tenant, '00000000-0000-0000-0000-000000000000', sum(pending)::bigint FROM counted GROUP BY tenant
              UNION ALL SELECT '', '00000000-0000-0000-0000-000000000000', coalesce(sum(pending), 0)::bigint FROM counted WHERE tenant <> '_system') seen
        FULL JOIN (SELECT ctid AS row_id, * FROM hookline.backlog_samples WHERE open) last USING (tenant, endpoint_id)
        WHERE seen.pending IS DISTINCT FROM last.pending AND tenant IS NOT NULL
    ), closed AS (
        UPDATE hookline.backlog_samples SET open = false WHERE ctid = ANY (ARRAY(SELECT row_id FROM changed WHERE start <> this_minute)))
    INSERT INTO hookline.backlog_samples AS s
    SELECT tenant, endpoint_id, this_minute, peak, pending, pending > 0 OR tenant = '' FROM changed
    ON CONFLICT (tenant, endpoint_id, start) DO UPDATE SET peak = greatest(s.peak, excluded.peak), pending = excluded.pending, open = excluded.open;
    RETURN FOUND;
END $$;


--
-- Name: scheduled_delay(uuid, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.scheduled_delay(p_endpoint uuid, p_step integer) RETURNS interval
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    schedule jsonb := (SELECT settings #> '{retry,schedule}' FROM hookline.endpoints WHERE id = p_endpoint);
BEGIN
    -- Go's "1h30m0.5s" is an interval once its units stand apart.
    RETURN regexp_replace(coalesce(schedule ->> (greatest(p_step, 1) - 1), schedule ->> -1, '0s'), '[a-z]+', ' \& ', 'g')::interval;
END $$;


--
-- Name: set_back(bigint, timestamp with time zone, timestamp with time zone); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.set_back(p_position bigint, p_from timestamp with time zone, p_to timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE plpgsql
    AS $$
DECLARE
    ahead bigint := hookline.position_at(p_to + interval '2s');
BEGIN
    IF p_from - (SELECT occurred_at FROM hookline.events WHERE position >= ahead ORDER BY position LIMIT 1) > greatest(
        interval '1 day', p_to - (SELECT occurred_at FROM hookline.events WHERE position < ahead ORDER BY position DESC LIMIT 1)) THEN
        RETURN p_from;
    END IF;
    INSERT INTO hookline.setbacks VALUES (p_position, p_from, p_to) ON CONFLICT DO NOTHING;
    RETURN p_to;
END $$;


--
-- Name: set_up_tenant(text, timestamp with time zone); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.set_up_tenant(p_tenant text, p_at timestamp with time zone) RETURNS text
    LANGUAGE plpgsql STRICT
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    -- In this order: the insert waits for a deletion that is under way, whose mark can then be seen.
    INSERT INTO hookline.tenants (id, created_at, updated_at) VALUES (p_tenant, p_at, p_at) ON CONFLICT (id) DO NOTHING;
    DELETE FROM hookline.deleted_tenants WHERE tenant = p_tenant COLLATE "C";
    RETURN p_tenant;
END $$;


--
-- Name: settle(bigint, uuid, bigint, bigint, uuid, smallint, hookline.delivery_status, timestamp with time zone); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.settle(p_position bigint, p_endpoint uuid, p_cause bigint, p_message bigint, p_message_id uuid, p_number smallint, p_result hookline.delivery_status, p_due_at timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF p_message_id <> (SELECT id FROM hookline.events WHERE position = p_message) THEN
        RETURN false; -- a failover has lost the message, and another has its position
    END IF;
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
-- Name: slowest_attempts(text, uuid, timestamp with time zone, timestamp with time zone, text, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.slowest_attempts(p_tenant text, p_endpoint uuid, p_since timestamp with time zone, p_until timestamp with time zone, p_part text, p_limit integer) RETURNS TABLE(endpoint_id uuid, cause bigint, message bigint)
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET max_parallel_workers_per_gather TO '0'
    AS $_$
#variable_conflict use_column
DECLARE
    budget  bigint := 100000; -- events
    tail    record := hookline.stats_tail(p_tenant, p_since, p_until);
    sources text[];
    peak    record;
    v_first bigint;
    v_last  bigint;
    probes  bigint;
BEGIN
    IF tail.stored AND budget > (SELECT coalesce(sum(messages + attempts), 0) FROM hookline.stats
                                 WHERE tenant = p_tenant COLLATE "C" AND endpoint_id = p_endpoint AND minutes = 60
                                   AND start > p_since - interval '1 hour' AND start < p_until) THEN
        tail.first := hookline.position_at(p_since);
    ELSIF tail.stored THEN
        probes := (SELECT count(*) FROM hookline.endpoints WHERE tenant = p_tenant COLLATE "C" AND p_endpoint = '00000000-0000-0000-0000-000000000000');
        FOR peak IN EXECUTE format($query$
            SELECT start, messages + attempts AS events FROM hookline.stats
            WHERE tenant = $1 AND endpoint_id = $2 AND minutes = 1 AND start >= $3 AND start < $4 AND %1$I > 0
            ORDER BY %1$I DESC LIMIT $5$query$, CASE p_part WHEN 'total' THEN 'latency' ELSE p_part END)
            USING p_tenant COLLATE "C", p_endpoint, p_since, p_until, p_limit
        LOOP
            v_first := hookline.position_at(peak.start);
            v_last := least(hookline.position_at(peak.start + interval '1 minute'), tail.first) - 1;
            sources := sources || hookline.events_of(p_tenant, p_endpoint, v_first, v_last);
            budget := budget - peak.events - 2 * least(probes, v_last - v_first); -- a tenant's attempts are found through its endpoints
            EXIT WHEN budget <= 0;
        END LOOP;
    END IF;
    sources := sources || hookline.events_of(p_tenant, p_endpoint, tail.first, tail.last);
    RETURN QUERY EXECUTE format($query$
        SELECT endpoint_id, cause, message FROM (%1$s) e
        WHERE kind = 'attempt.finished' AND result = 'succeeded' AND cause = message AND %2$s IS NOT NULL AND endpoint_id <> ALL ($2)
        ORDER BY %2$s DESC LIMIT $1$query$,
        array_to_string(sources, ' UNION ALL '),
        CASE p_part WHEN 'total' THEN $total$started_at - queued_at + duration_us * interval '1 microsecond'$total$
                    WHEN 'receiver' THEN 'duration_us + coalesce(earlier_us, 0)' ELSE quote_ident(p_part || '_us') END)
    USING p_limit, ARRAY(SELECT id FROM hookline.endpoints WHERE p_tenant = '' AND tenant = '_system');
END $_$;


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
            WHERE endpoint_id = state.id AND position > (SELECT position FROM hookline.swept()) AND position <= p_through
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
-- Name: stats_measures(text); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.stats_measures(template text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT string_agg(format(template, name, CASE WHEN name = ANY ('{messages,attempts,succeeded,failed_deliveries,split}')
                                                  THEN 'bigint' ELSE 'numeric' END), ', ' ORDER BY n)
    FROM unnest('{messages,attempts,succeeded,failed_deliveries,latency,duration,split,
                  hookline_us,queue_us,held_us,receiver_us,hookline,queue,held,receiver}'::text[]) WITH ORDINALITY AS c (name, n)
$$;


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
    WITH m AS MATERIALIZED (
        SELECT coalesce(e.tenant, (SELECT tenant FROM hookline.endpoints WHERE id = e.endpoint_id)) AS tenant, e.endpoint_id,
               date_bin('1 minute', occurred_at, 'epoch') AS start,
               CASE WHEN position > (SELECT typed_after FROM hookline.stats_offset WHERE only_row) THEN e.type END AS type,
               count(*) - count(result) AS messages, count(result) AS attempts,
               count(*) FILTER (WHERE result = 'succeeded') AS succeeded,
               count(*) FILTER (WHERE result = 'failed') AS failed_deliveries,
               sum(hookline.histogram_of(round(date_part('epoch', started_at - queued_at) * 1e6) + duration_us))
                   FILTER (WHERE result = 'succeeded' AND cause = message) AS latency,
               sum(hookline.histogram_of(duration_us)) FILTER (WHERE result IS NOT NULL) AS duration,
               count(*) FILTER (WHERE parted) AS split,
               sum(hookline_us) FILTER (WHERE parted) AS hookline_us, sum(queue_us) FILTER (WHERE parted) AS queue_us,
               sum(held_us) FILTER (WHERE parted) AS held_us, sum(receiver) FILTER (WHERE parted) AS receiver_us,
               sum(hookline.histogram_of(hookline_us)) FILTER (WHERE parted) AS hookline,
               sum(hookline.histogram_of(queue_us)) FILTER (WHERE queue_us > 0 AND parted) AS queue,
               sum(hookline.histogram_of(held_us)) FILTER (WHERE held_us > 0 AND parted) AS held,
               sum(hookline.histogram_of(receiver)) FILTER (WHERE parted) AS receiver
        FROM (%1$s) e,
             LATERAL (SELECT hookline_us IS NOT NULL AND result = 'succeeded' AND cause = message AS parted,
                             duration_us + coalesce(earlier_us, 0) AS receiver) p
        WHERE kind <= 'attempt.finished'
        GROUP BY e.tenant, e.endpoint_id, 3, 4)
    SELECT tenant COLLATE "C" AS tenant, endpoint_id, width.minutes,
           date_bin(width.minutes * interval '1 minute', start, 'epoch') AS start, %4$s, min(type) COLLATE "C" AS type
    FROM (SELECT tenant, endpoint_id, start, NULL AS type, %2$s FROM m WHERE tenant IS NOT NULL AND endpoint_id IS NOT NULL
          UNION ALL
          SELECT scope.tenant, part.id, start, part.type, %2$s
          FROM (SELECT tenant, type, start, %3$s FROM m GROUP BY 1, 2, 3) t,
               LATERAL (VALUES (t.tenant), (CASE WHEN t.tenant IS DISTINCT FROM '_system' THEN '' END)) AS scope (tenant),
               LATERAL (VALUES (uuid '00000000-0000-0000-0000-000000000000', NULL), (hookline.type_key(t.type), t.type)) AS part (id, type)
          WHERE scope.tenant IS NOT NULL AND part.id IS NOT NULL) scoped,
         (VALUES (1::smallint), (60::smallint)) AS width (minutes)
    GROUP BY 1, 2, 3, 4$query$,
    source, hookline.stats_measures('%1$s'), hookline.stats_measures('sum(%1$s)::%2$s AS %1$s'),
    hookline.stats_measures('coalesce(sum(%1$s), 0)::%2$s AS %1$s'))
$_$;


--
-- Name: stats_tail(text, timestamp with time zone, timestamp with time zone); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.stats_tail(p_tenant text, p_since timestamp with time zone, p_until timestamp with time zone, OUT stored boolean, OUT first bigint, OUT last bigint) RETURNS record
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    tenant_floor bigint := hookline.tenant_floor(p_tenant);
BEGIN
    stored := NOT EXISTS (SELECT FROM hookline.tasks WHERE position = tenant_floor AND NOT done);
    first := greatest(CASE WHEN stored THEN (SELECT through + 1 FROM hookline.stats_offset) ELSE tenant_floor END, hookline.position_at(p_since));
    last := hookline.position_at(p_until) - 1;
END $$;


--
-- Name: status_of(text, text); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.status_of(p_tenant text, p_status text) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE WHEN p_status = 'active' AND hookline.terms_of(p_tenant) ? 'suspended' THEN 'paused' ELSE p_status END
$$;


--
-- Name: store_cancellation(bigint, bigint, tid[], integer, bigint, boolean); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.store_cancellation(p_verdict bigint, p_task bigint, p_rows tid[], p_counted integer, p_progress bigint, p_done boolean) RETURNS uuid[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    endpoints uuid[];
BEGIN
    UPDATE hookline.tasks SET queued = queued + p_counted, progress = p_progress, done = p_done
    WHERE position = p_task AND NOT done AND progress <= p_progress RETURNING array_remove(ARRAY[endpoint_id], NULL) INTO endpoints;
    IF NOT FOUND THEN
        RAISE 'task % has moved on', p_task USING ERRCODE = 'serialization_failure';
    END IF;
    WITH removed AS (DELETE FROM hookline.backlog WHERE ctid = ANY (p_rows) RETURNING *),
         moved AS (INSERT INTO hookline.finished SELECT endpoint_id, cause, message, 'cancelled', attempts FROM removed)
    INSERT INTO hookline.verdicts (number, through, cancels, endpoint_ids, causes, messages, task, named, progress, done, woken)
    SELECT p_verdict, p_task, true, coalesce(array_agg(endpoint_id), '{}'), coalesce(array_agg(cause), '{}'),
           coalesce(array_agg(message), '{}'), p_task, p_counted, p_progress, p_done, endpoints
    FROM removed RETURNING endpoint_ids || woken INTO endpoints;
    RETURN ARRAY(SELECT DISTINCT unnest(endpoints));
END $$;


--
-- Name: stretches_of(bigint[], boolean); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.stretches_of(p_replays bigint[], p_background boolean) RETURNS TABLE(first_cause bigint, last_cause bigint)
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT unnest(CASE WHEN p_background THEN p_replays ELSE 0::bigint || p_replays END) + (NOT p_background)::integer,
           unnest(CASE WHEN p_background THEN p_replays ELSE p_replays || 9223372036854775807 END) - (NOT p_background)::integer
$$;


--
-- Name: stuck_delivery(uuid); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.stuck_delivery(p_endpoint uuid) RETURNS TABLE(queued_at timestamp with time zone)
    LANGUAGE sql STABLE
    AS $$
    SELECT queued_at FROM (SELECT queued_at, attempts FROM hookline.backlog WHERE endpoint_id = p_endpoint ORDER BY cause, message LIMIT 1) oldest
    WHERE attempts <> '{}' AND queued_at < now() - interval '15 minutes'
$$;


--
-- Name: subscriptions_at(uuid, bigint[]); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.subscriptions_at(p_endpoint uuid, p_positions bigint[]) RETURNS SETOF jsonb
    LANGUAGE plpgsql STABLE
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    oldest     hookline.endpoint_snapshots;
    v_after    bigint := 0;
    v_position bigint;
    v_settings jsonb;
BEGIN
    SELECT * INTO oldest FROM hookline.endpoint_snapshots WHERE id = p_endpoint;
    FOREACH v_position IN ARRAY p_positions LOOP
        SELECT data -> 'settings' INTO v_settings FROM hookline.events
        WHERE kind > 'attempt.finished' AND endpoint_id = ANY (ARRAY[p_endpoint]) AND data ? 'settings'
          AND position > v_after AND position < v_position
        ORDER BY endpoint_id DESC, position DESC LIMIT 1;
        IF NOT FOUND AND oldest.version BETWEEN v_after AND v_position THEN
            v_settings := oldest.settings;
        END IF;
        RETURN NEXT CASE WHEN v_settings IS NOT NULL THEN
            jsonb_build_object('event_types', v_settings -> 'event_types', 'channels', v_settings -> 'channels', 'filter', v_settings -> 'filter') END;
        v_after := v_position;
    END LOOP;
END $$;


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
            UPDATE hookline.stats s SET %s
            FROM (%s) d,
                 LATERAL (SELECT ctid FROM hookline.stats WHERE tenant = d.tenant AND endpoint_id = d.endpoint_id
                            AND minutes = d.minutes AND start = d.start LIMIT 1) found
            WHERE s.ctid = found.ctid RETURNING s.ctid, s.messages + s.attempts AS remaining)
        SELECT array_agg(ctid) FROM reduced WHERE remaining = 0$query$,
        hookline.stats_measures('%1$s = s.%1$s - d.%1$s'),
        hookline.stats_query('SELECT * FROM deleted_events WHERE position <= $1')) INTO emptied USING v_through;
    DELETE FROM hookline.stats WHERE ctid = ANY (emptied);
    RETURN NULL;
END $_$;


--
-- Name: sweep_audit(timestamp with time zone, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.sweep_audit(p_before timestamp with time zone, p_budget integer) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    old bigint[] := ARRAY(SELECT number FROM hookline.audit WHERE occurred_at < p_before ORDER BY occurred_at, number LIMIT p_budget);
BEGIN
    IF cardinality(old) > 0 THEN
        DELETE FROM hookline.audit WHERE number = ANY (old);
    END IF;
    RETURN cardinality(old) = p_budget;
END $$;


--
-- Name: sweep_claims(timestamp with time zone, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.sweep_claims(p_now timestamp with time zone, p_budget integer) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    expired uuid[] := ARRAY(SELECT id FROM hookline.claims WHERE expires_at <= p_now ORDER BY expires_at LIMIT p_budget FOR UPDATE SKIP LOCKED);
BEGIN
    DELETE FROM hookline.claims WHERE id = ANY (expired);
    DELETE FROM hookline.sealed WHERE id = ANY (expired);
    RETURN cardinality(expired) = p_budget;
END $$;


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
-- Name: sweep_events(timestamp with time zone, interval, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.sweep_events(p_now timestamp with time zone, p_age interval, p_budget integer) RETURNS boolean
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    routed     bigint := hookline.routed_through();
    v_after    bigint := (SELECT position FROM hookline.swept());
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
        -- One that is still dated ahead is as old as the setback after it.
        IF event.occurred_at > greatest(p_now, now()) THEN
            event.occurred_at := coalesce((SELECT set_to FROM hookline.setbacks WHERE position > event.position ORDER BY position LIMIT 1), 'infinity');
        END IF;
        EXIT WHEN event.occurred_at >= p_now - p_age OR event.position > routed;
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
    PERFORM hookline.forget_replays(ARRAY(SELECT position FROM hookline.replays WHERE position > v_after AND position <= v_through));
    DELETE FROM hookline.replay_jobs WHERE created_at < times[dealt] AND NOT open;
    DELETE FROM hookline.tasks WHERE position > v_after AND position <= v_through;
    DELETE FROM hookline.behind WHERE position > v_after AND position <= v_through;
    DELETE FROM hookline.events e WHERE position > v_after AND position <= v_through AND kind <> 'message.published'
        AND (SELECT true FROM hookline.events WHERE position = e.message) IS NULL;
    DELETE FROM hookline.setbacks WHERE position <= v_through;
    UPDATE hookline.retention SET position = v_through, occurred_at = times[dealt];
    RETURN dealt < cardinality(positions) OR dealt = p_budget;
END $$;


--
-- Name: sweep_keys(timestamp with time zone, interval, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.sweep_keys(p_now timestamp with time zone, p_age interval, p_budget integer) RETURNS boolean
    LANGUAGE plpgsql
    SET lock_timeout TO '250ms'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    v_since timestamptz := (SELECT CASE WHEN keys_through < p_now - p_age THEN keys_through ELSE '-infinity' END FROM hookline.retention);
    removed integer;
    newest  timestamptz;
BEGIN
    WITH old AS (
        DELETE FROM hookline.idempotency_keys WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM hookline.idempotency_keys WHERE accepted_at >= v_since AND accepted_at < p_now - p_age
            ORDER BY accepted_at LIMIT p_budget))
        RETURNING accepted_at)
    SELECT count(*), max(accepted_at) INTO removed, newest FROM old;
    UPDATE hookline.retention SET keys_through = newest WHERE removed > 0;
    RETURN hookline.sweep_claims(p_now, p_budget) OR removed = p_budget;
END $$;


--
-- Name: sweep_samples(timestamp with time zone, interval, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.sweep_samples(p_now timestamp with time zone, p_age interval, p_budget integer) RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    old tid[] := ARRAY(SELECT ctid FROM hookline.backlog_samples WHERE NOT open AND start < p_now - p_age - interval '1 minute'
                       ORDER BY open, start LIMIT p_budget);
BEGIN
    IF cardinality(old) > 0 THEN
        DELETE FROM hookline.backlog_samples WHERE ctid = ANY (old);
    END IF;
    RETURN cardinality(old) = p_budget;
END $$;


--
-- Name: sweep_verdicts(timestamp with time zone, interval, integer); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.sweep_verdicts(p_now timestamp with time zone, p_age interval, p_budget integer) RETURNS boolean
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
        EXIT WHEN room <= 0 OR verdict.decided_at BETWEEN p_now - p_age AND greatest(p_now, clock_timestamp()) + interval '2s'
            OR verdict.through > passed.position;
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
-- Name: swept(); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.swept() RETURNS TABLE("position" bigint, occurred_at timestamp with time zone)
    LANGUAGE sql STABLE
    AS $$
    SELECT position, occurred_at FROM hookline.retention ORDER BY position DESC LIMIT 1
$$;


--
-- Name: task_of(bigint, hookline.event_kind, jsonb); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.task_of(p_position bigint, p_kind hookline.event_kind, p_data jsonb) RETURNS TABLE(first_cause bigint, last_cause bigint, message bigint)
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE p_kind WHEN 'endpoint.deleted' THEN 0 ELSE (p_data ->> 'first_cause')::bigint END,
           CASE p_kind WHEN 'endpoint.deleted' THEN p_position ELSE (p_data ->> 'last_cause')::bigint END,
           (p_data ->> 'message')::bigint
    WHERE p_kind IN ('endpoint.deleted', 'replay.requested', 'replay.cancelled', 'message.erased', 'backlog.expired', 'tenant.deleted',
                     'backlog.cancelled', 'backlog.hastened', 'erasure.requested')
       OR p_data ? 'reschedules'
$$;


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
-- Name: terms_of(text); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.terms_of(p_tenant text) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN (SELECT terms FROM hookline.tenants WHERE id = p_tenant COLLATE "C");
END $$;


--
-- Name: type_key(text); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.type_key(p_type text) RETURNS uuid
    LANGUAGE sql STABLE
    AS $$
    SELECT ('ffff' || left(encode(sha256(convert_to(p_type, 'UTF8')), 'hex'), 28))::uuid
$$;


--
-- Name: unrank_tenant(); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.unrank_tenant() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO hookline.unranked_tenants VALUES (new.tenant);
    RETURN NULL;
END $$;


--
-- Name: version_of(text); Type: FUNCTION; Schema: hookline; Owner: -
--

CREATE FUNCTION hookline.version_of(p_node text) RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE substr(p_node, 15, 1) WHEN '7' THEN 9 WHEN '8' THEN ('x' || right(p_node, 4))::bit(16)::integer END
$$;


--
-- Name: audit; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.audit (
    number bigint NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    entry jsonb NOT NULL,
    action text GENERATED ALWAYS AS ((entry ->> 'action'::text)) STORED COLLATE pg_catalog."C",
    object text GENERATED ALWAYS AS ((entry ->> 'object'::text)) STORED COLLATE pg_catalog."C",
    actor text GENERATED ALWAYS AS (COALESCE((entry #>> '{actor,id}'::text[]), (entry #>> '{actor,type}'::text[]))) STORED COLLATE pg_catalog."C",
    subject text GENERATED ALWAYS AS ((entry #>> '{actor,subject}'::text[])) STORED COLLATE pg_catalog."C",
    scope text GENERATED ALWAYS AS ((entry #>> '{actor,scope}'::text[])) STORED COLLATE pg_catalog."C"
);


--
-- Name: audit_number_seq; Type: SEQUENCE; Schema: hookline; Owner: -
--

ALTER TABLE hookline.audit ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookline.audit_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: backlog_samples; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.backlog_samples (
    tenant text NOT NULL COLLATE pg_catalog."C",
    endpoint_id uuid NOT NULL,
    start timestamp with time zone NOT NULL,
    peak bigint NOT NULL,
    pending bigint NOT NULL,
    open boolean NOT NULL
);


--
-- Name: behind; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.behind (
    endpoint_id uuid NOT NULL,
    "position" bigint NOT NULL,
    since timestamp with time zone NOT NULL
);


--
-- Name: birthplace; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.birthplace (
    database oid NOT NULL,
    relation oid NOT NULL,
    written_by xid NOT NULL
);

ALTER TABLE ONLY hookline.birthplace REPLICA IDENTITY FULL;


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

ALTER TABLE ONLY hookline.carried_facts REPLICA IDENTITY FULL;


--
-- Name: claims; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.claims (
    tenant text NOT NULL COLLATE pg_catalog."C",
    key bytea NOT NULL,
    id uuid NOT NULL,
    by_token boolean NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    tries bigint DEFAULT 1 NOT NULL,
    spent integer DEFAULT 0 NOT NULL,
    CONSTRAINT claim_spent_once CHECK ((spent <= 1))
);


--
-- Name: deferrals; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.deferrals (
    tenant text NOT NULL COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    routed boolean NOT NULL
)
WITH (vacuum_truncate='false');


--
-- Name: deleted_tenants; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.deleted_tenants (
    tenant text NOT NULL COLLATE pg_catalog."C"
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
-- Name: event_types; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.event_types (
    name text NOT NULL COLLATE pg_catalog."C",
    version bigint DEFAULT 1 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    deprecated boolean NOT NULL,
    description text NOT NULL,
    schema bytea,
    example bytea,
    archived boolean DEFAULT false NOT NULL
);


--
-- Name: failures; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.failures (
    node_id uuid NOT NULL,
    work text NOT NULL,
    complaint text NOT NULL,
    subject text NOT NULL,
    error text NOT NULL,
    lasted interval NOT NULL,
    noted_at timestamp with time zone NOT NULL
);


--
-- Name: filter_errors; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.filter_errors (
    endpoint_id uuid NOT NULL,
    count bigint NOT NULL
);


--
-- Name: finishing; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.finishing (
    endpoint_id uuid NOT NULL,
    partition smallint NOT NULL,
    epoch bigint NOT NULL,
    node_id uuid NOT NULL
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
-- Name: held_records; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.held_records (
    number bigint NOT NULL,
    source uuid NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    place text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL,
    reason text,
    headers bytea NOT NULL,
    body bytea NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', vacuum_truncate='false');


--
-- Name: held_records_number_seq; Type: SEQUENCE; Schema: hookline; Owner: -
--

ALTER TABLE hookline.held_records ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookline.held_records_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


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
    member uuid DEFAULT gen_random_uuid() NOT NULL,
    keys bytea[]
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
-- Name: outboxes; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.outboxes (
    id uuid NOT NULL,
    notes uuid NOT NULL,
    ours boolean NOT NULL
);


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
-- Name: portal_links; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.portal_links (
    token_id uuid NOT NULL,
    hash bytea NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    return_url text DEFAULT ''::text NOT NULL
);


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
-- Name: replay_jobs; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.replay_jobs (
    id uuid NOT NULL,
    number bigint NOT NULL,
    tenant text NOT NULL COLLATE pg_catalog."C",
    created_at timestamp with time zone NOT NULL,
    plan jsonb NOT NULL,
    walked bigint DEFAULT 0 NOT NULL,
    examined bigint DEFAULT 0 NOT NULL,
    left_out bigint DEFAULT 0 NOT NULL,
    cancelled boolean DEFAULT false NOT NULL,
    open boolean DEFAULT true NOT NULL
);


--
-- Name: replay_jobs_number_seq; Type: SEQUENCE; Schema: hookline; Owner: -
--

ALTER TABLE hookline.replay_jobs ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookline.replay_jobs_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: replays; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.replays (
    "position" bigint NOT NULL,
    endpoint_id uuid NOT NULL,
    id uuid NOT NULL,
    background boolean DEFAULT false NOT NULL,
    rate double precision,
    job uuid
);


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
-- Name: schema_state; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.schema_state (
    only_row boolean DEFAULT true NOT NULL,
    fence integer DEFAULT 9 NOT NULL,
    finished integer DEFAULT 9 NOT NULL,
    functions text DEFAULT ''::text NOT NULL,
    CONSTRAINT schema_state_only_row_check CHECK (only_row)
);


--
-- Name: sealed; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.sealed (
    id uuid NOT NULL,
    owner uuid NOT NULL,
    bytes bytea NOT NULL
);


--
-- Name: sessions; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.sessions (
    hash bytea NOT NULL,
    token_id uuid,
    number bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: sessions_number_seq; Type: SEQUENCE; Schema: hookline; Owner: -
--

ALTER TABLE hookline.sessions ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookline.sessions_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: setbacks; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.setbacks (
    "position" bigint NOT NULL,
    set_from timestamp with time zone NOT NULL,
    set_to timestamp with time zone NOT NULL
);


--
-- Name: source_activity; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.source_activity (
    id uuid NOT NULL,
    accepted_at timestamp with time zone,
    refused_at timestamp with time zone,
    refusal jsonb,
    reported_at timestamp with time zone,
    consumption jsonb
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
    typed_after bigint DEFAULT 0 NOT NULL,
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
-- Name: tenant_list; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.tenant_list (
    number bigint NOT NULL,
    messages bigint DEFAULT 0 NOT NULL,
    attempts bigint DEFAULT 0 NOT NULL,
    failed_attempts bigint DEFAULT 0 NOT NULL,
    backlog bigint DEFAULT 0 NOT NULL,
    failure_rate integer GENERATED ALWAYS AS (ceil(((('1000000000'::numeric)::double precision * (failed_attempts)::double precision) / (GREATEST(attempts, (1)::bigint))::double precision))) STORED NOT NULL,
    searched text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    expires_at timestamp with time zone
)
WITH (fillfactor='80');


--
-- Name: tenants; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.tenants (
    id text NOT NULL COLLATE pg_catalog."C",
    number bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    version bigint DEFAULT 0 NOT NULL,
    endpoints integer DEFAULT 0 NOT NULL,
    terms jsonb DEFAULT '{}'::jsonb NOT NULL,
    name text DEFAULT ''::text NOT NULL,
    metadata json,
    folded_name text,
    external_id text COLLATE pg_catalog."C"
)
WITH (fillfactor='90');


--
-- Name: tenants_number_seq; Type: SEQUENCE; Schema: hookline; Owner: -
--

ALTER TABLE hookline.tenants ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookline.tenants_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: tokens; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.tokens (
    id uuid NOT NULL,
    number bigint NOT NULL,
    hash bytea NOT NULL,
    tenant text COLLATE pg_catalog."C",
    scope text,
    name text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone,
    role text,
    payloads boolean DEFAULT false NOT NULL,
    last_used_at timestamp with time zone,
    subject text DEFAULT ''::text NOT NULL,
    CONSTRAINT token_or_key CHECK (
CASE
    WHEN (role IS NULL) THEN (scope IS NOT NULL)
    ELSE ((scope IS NULL) AND (tenant IS NULL))
END),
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
-- Name: unranked_tenants; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.unranked_tenants (
    id text NOT NULL COLLATE pg_catalog."C"
);

ALTER TABLE ONLY hookline.unranked_tenants REPLICA IDENTITY FULL;


--
-- Name: unredacted_responses; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.unredacted_responses (
    only_row boolean DEFAULT true NOT NULL,
    through bigint NOT NULL,
    CONSTRAINT unredacted_responses_only_row_check CHECK (only_row)
);


--
-- Name: used_tenants; Type: VIEW; Schema: hookline; Owner: -
--

CREATE VIEW hookline.used_tenants AS
 WITH RECURSIVE publishing AS (
        ( SELECT events.tenant
           FROM hookline.events
          WHERE (events.kind = 'message.published'::hookline.event_kind)
          ORDER BY events.tenant, events."position"
         LIMIT 1)
        UNION ALL
         SELECT next.tenant
           FROM publishing,
            LATERAL ( SELECT events.tenant
                   FROM hookline.events
                  WHERE ((events.kind = 'message.published'::hookline.event_kind) AND (events.tenant > publishing.tenant))
                  ORDER BY events.tenant, events."position"
                 LIMIT 1) next
        ), floors AS (
         SELECT events.tenant,
            max(events."position") AS floor
           FROM hookline.events
          WHERE (events.kind = 'tenant.deleted'::hookline.event_kind)
          GROUP BY events.tenant
        ), uses(tenant, "position", used_at, living) AS (
         SELECT p.tenant,
            first."position",
            first.occurred_at,
            false AS "?column?"
           FROM (publishing p
             LEFT JOIN floors USING (tenant)),
            LATERAL ( SELECT events."position",
                    events.occurred_at
                   FROM hookline.events
                  WHERE ((events.kind = 'message.published'::hookline.event_kind) AND (events.tenant = ANY (ARRAY[p.tenant])) AND (events."position" > COALESCE(floors.floor, (0)::bigint)))
                  ORDER BY events.tenant, events."position"
                 LIMIT 1) first
        UNION ALL
         SELECT endpoints.tenant,
            endpoints.created,
            endpoints.created_at,
            ((endpoints.settings ->> 'status'::text) <> 'deleted'::text)
           FROM (hookline.endpoints
             LEFT JOIN floors USING (tenant))
          WHERE (endpoints.created > COALESCE(floors.floor, (0)::bigint))
        UNION ALL
         SELECT tokens.tenant,
            NULL::bigint,
            tokens.created_at,
            false
           FROM hookline.tokens
          WHERE (tokens.tenant IS NOT NULL)
        UNION ALL
         SELECT sources.tenant,
            NULL::bigint,
            sources.created_at,
            false
           FROM hookline.sources
        )
 SELECT uses.tenant AS id,
    min(uses.used_at) AS created_at,
    min(uses."position") AS first,
    (count(*) FILTER (WHERE uses.living))::integer AS endpoints
   FROM uses
  WHERE (NOT (uses.tenant IN ( SELECT deleted_tenants.tenant
           FROM hookline.deleted_tenants)))
  GROUP BY uses.tenant;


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
    fan_out jsonb,
    undecided boolean[]
)
WITH (autovacuum_vacuum_scale_factor='0.05', vacuum_truncate='false');
ALTER TABLE ONLY hookline.verdicts ALTER COLUMN endpoint_ids SET STORAGE EXTERNAL;
ALTER TABLE ONLY hookline.verdicts ALTER COLUMN causes SET STORAGE EXTERNAL;
ALTER TABLE ONLY hookline.verdicts ALTER COLUMN messages SET STORAGE EXTERNAL;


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
         SELECT u.message,
            u.endpoint_id,
            u.cause,
            'undecided'::hookline.delivery_fact,
            NULL::timestamp with time zone,
            0
           FROM UNNEST(v.messages, v.endpoint_ids, v.causes, v.undecided) u(message, endpoint_id, cause, undecided)
          WHERE ((v.undecided IS NOT NULL) AND u.undecided)
        UNION ALL
         SELECT h.message,
            h.endpoint_id,
            h.cause,
            'hastened'::hookline.delivery_fact,
            COALESCE(h.due_at, v.decided_at) AS "coalesce",
            h.attempts
           FROM jsonb_to_recordset(v.hastened) h(message bigint, endpoint_id uuid, cause bigint, attempts integer, due_at timestamp with time zone)) f;


--
-- Name: versions; Type: TABLE; Schema: hookline; Owner: -
--

CREATE TABLE hookline.versions (
    started_at timestamp with time zone NOT NULL,
    version text NOT NULL
);


--
-- Data for Name: audit; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.audit (number, occurred_at, tenant, entry) FROM stdin;
1	2026-12-30 07:16:46.648989+00	acme	{"actor": {"type": "admin"}, "action": "endpoint.created", "object": "ep_01mb2wxzcbejp93nr867qvsseh"}
2	2026-12-30 07:16:52.522621+00	acme	{"actor": {"type": "admin"}, "action": "endpoint.created", "object": "ep_01mb2wy54gfanag22brskztabp"}
3	2026-12-30 07:16:52.805398+00	acme	{"actor": {"type": "admin"}, "action": "endpoint.updated", "object": "ep_01mb2wy54gfanag22brskztabp", "changed": ["breaker"]}
4	2026-12-30 07:16:54.105453+00	acme	{"actor": {"type": "admin"}, "action": "message.erased", "object": "msg_01mb2wy6emesctjtcyjp2spvsj"}
5	2026-12-30 07:16:54.129428+00	acme	{"actor": {"type": "admin"}, "action": "endpoint.updated", "object": "ep_01mb2wy54gfanag22brskztabp", "changed": ["secret"]}
6	2026-12-30 07:16:54.142464+00	acme	{"actor": {"type": "admin"}, "action": "endpoint.disabled", "object": "ep_01mb2wy54gfanag22brskztabp", "changed": ["status"]}
7	2026-12-30 07:16:54.160177+00	acme	{"actor": {"type": "admin"}, "action": "replay.requested", "object": "ep_01mb2wy54gfanag22brskztabp", "details": {"replay_id": "rpl_01mb2wy6ref9tawrv50wy5d39y"}}
8	2026-12-30 07:16:54.200818+00	acme	{"actor": {"type": "admin"}, "action": "replay.cancelled", "object": "ep_01mb2wy54gfanag22brskztabp", "details": {"replay_id": "rpl_01mb2wy6ref9tawrv50wy5d39y"}}
9	2026-12-30 07:16:54.23992+00	acme	{"actor": {"type": "admin"}, "action": "replay.requested", "object": "ep_01mb2wy54gfanag22brskztabp", "details": {"replay_id": "rpl_01mb2wy6tyfkra49hcnk5mq5rf"}}
10	2026-12-30 07:16:54.273545+00	acme	{"actor": {"type": "admin"}, "action": "endpoint.created", "object": "ep_01mb2wy6vze1xvgtjrrqnxwz9x"}
11	2026-12-30 07:16:54.28263+00	acme	{"actor": {"type": "admin"}, "action": "endpoint.deleted", "object": "ep_01mb2wy6vze1xvgtjrrqnxwz9x"}
12	2026-12-30 07:16:54.33375+00	former	{"actor": {"type": "admin"}, "action": "tenant.deleted", "object": "former"}
13	2026-12-30 07:16:54.529797+00	acme	{"actor": {"type": "admin"}, "action": "token.created", "object": "tok_01mb2wy73qej3v1vc4eajgazfb", "details": {"scope": "read"}}
14	2026-12-30 07:16:54.537172+00	acme	{"actor": {"type": "admin"}, "action": "source.created", "object": "src_01mb2wy747er19bk95dqmn261a"}
15	2026-12-30 07:16:54.543501+00		{"actor": {"type": "admin"}, "action": "event_type.created", "object": "order.paid"}
16	2026-12-30 07:16:54.555795+00	globex	{"actor": {"type": "admin"}, "action": "tenant.created", "object": "globex"}
17	2026-12-30 07:16:54.571597+00	globex	{"actor": {"type": "admin"}, "action": "endpoint.created", "object": "ep_01mb2wy757f05sw95s3wrvzyxy"}
18	2026-12-30 07:16:54.617684+00	globex	{"actor": {"type": "admin"}, "action": "backlog.cancelled", "object": "ep_01mb2wy757f05sw95s3wrvzyxy", "details": {"task_id": "tsk_01mb2wy76pfc8rpqa4g468mg0h"}}
19	2026-12-30 07:16:54.710047+00	globex	{"actor": {"type": "admin"}, "action": "replay.requested", "object": "ep_01mb2wy757f05sw95s3wrvzyxy", "details": {"replay_id": "rpl_01mb2wy79mey2abc54e4eeq674"}}
20	2026-12-30 07:16:54.735892+00	globex	{"actor": {"type": "admin"}, "action": "erasure.requested", "object": "globex", "details": {"task_id": "tsk_01mb2wy7aeegptm79hjp9nnwem"}}
21	2026-12-30 07:16:54.850158+00	globex	{"actor": {"type": "admin"}, "action": "source.created", "object": "src_01mb2wy7e1e4htahkyj98b12zq"}
22	2026-12-30 07:16:55.376743+00	globex	{"actor": {"type": "admin"}, "action": "source.updated", "object": "src_01mb2wy7e1e4htahkyj98b12zq", "changed": ["broker"]}
23	2026-12-30 07:16:55.385339+00	globex	{"actor": {"type": "admin"}, "action": "tenant.updated", "object": "globex", "changed": ["status"]}
24	2026-12-30 07:16:55.405267+00		{"actor": {"type": "admin"}, "action": "key.created", "object": "key_01mb2wy7zcek8ttp0ew2xs1xy2", "details": {"name": "support", "role": "read", "payloads": "false"}}
\.


--
-- Data for Name: backlog; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.backlog (endpoint_id, cause, message, message_id, lane, queued_at, due_at, attempts, undecided) FROM stdin;
01a2c5ce-fd8b-74ac-91d7-0831efbce5d1	3	3	01a2c5ce-fdcd-7a0f-b075-d233849ced31	0	2026-12-30 07:16:46.678353+00	-infinity	{}	f
01a2c5ce-fd8b-74ac-91d7-0831efbce5d1	6	6	01a2c5cf-14d1-70c5-97fa-af344eddc2d8	-1711630792762423481	2026-12-30 07:16:52.568758+00	-infinity	{}	f
01a2c5ce-fd8b-74ac-91d7-0831efbce5d1	15	15	01a2c5cf-19c3-7554-b8bd-da87c66e9afa	0	2026-12-30 07:16:53.827902+00	-infinity	{}	f
01a2c5ce-fd8b-74ac-91d7-0831efbce5d1	18	18	01a2c5cf-19c9-7efc-98d4-728559159201	0	2026-12-30 07:16:53.835763+00	-infinity	{}	f
01a2c5cf-1490-7aaa-a808-4bc667fd2976	29	6	01a2c5cf-14d1-70c5-97fa-af344eddc2d8	-1711630792762423481	2026-12-30 07:16:54.239376+00	-infinity	{}	f
01a2c5cf-1490-7aaa-a808-4bc667fd2976	18	18	01a2c5cf-19c9-7efc-98d4-728559159201	0	2026-12-30 07:16:53.835763+00	2026-12-30 07:16:54.256309+00	{20,21}	f
01a2c5cf-1ca7-780b-9e24-b91f31bffbbe	44	42	01a2c5cf-1cbd-794b-a4ee-dae1d81954a2	0	2026-12-30 07:16:54.70902+00	-infinity	{}	f
\.


--
-- Data for Name: backlog_samples; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.backlog_samples (tenant, endpoint_id, start, peak, pending, open) FROM stdin;
	00000000-0000-0000-0000-000000000000	2026-12-30 07:16:00+00	7	7	t
acme	00000000-0000-0000-0000-000000000000	2026-12-30 07:16:00+00	6	6	t
acme	01a2c5ce-fd8b-74ac-91d7-0831efbce5d1	2026-12-30 07:16:00+00	4	4	t
acme	01a2c5cf-1490-7aaa-a808-4bc667fd2976	2026-12-30 07:16:00+00	2	2	t
globex	00000000-0000-0000-0000-000000000000	2026-12-30 07:16:00+00	1	1	t
globex	01a2c5cf-1ca7-780b-9e24-b91f31bffbbe	2026-12-30 07:16:00+00	1	1	t
\.


--
-- Data for Name: behind; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.behind (endpoint_id, "position", since) FROM stdin;
\.


--
-- Data for Name: birthplace; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.birthplace (database, relation, written_by) FROM stdin;
17154	16735	929
17154	16735	929
\.


--
-- Data for Name: carried_facts; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.carried_facts (message, endpoint_id, cause, fact, moment, attempts) FROM stdin;
3	01a2c5ce-fd8b-74ac-91d7-0831efbce5d1	3	created	\N	0
\.


--
-- Data for Name: claims; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.claims (tenant, key, id, by_token, expires_at, tries, spent) FROM stdin;
\.


--
-- Data for Name: deferrals; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.deferrals (tenant, "position", routed) FROM stdin;
_system	5	t
acme	6	t
globex	41	t
\.


--
-- Data for Name: deleted_tenants; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.deleted_tenants (tenant) FROM stdin;
former
\.


--
-- Data for Name: endpoint_snapshots; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.endpoint_snapshots (id, through, created, version, resumed, created_at, updated_at, details, tenant, settings, circuit, last_success) FROM stdin;
01a2c5ce-fd8b-74ac-91d7-0831efbce5d1	2	1	1	1	2026-12-30 07:16:46.616794+00	2026-12-30 07:16:46.616794+00	01a2c5ce-fd8b-74b1-a200-1556d173e412	acme	{"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "status": "paused", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "15s", "ordering": "strict", "signature": "hmac", "event_types": ["*"], "external_id": "waiting"}	{}	\N
\.


--
-- Data for Name: endpoints; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.endpoints (id, created, version, resumed, created_at, updated_at, details, tenant, settings) FROM stdin;
01a2c5ce-fd8b-74ac-91d7-0831efbce5d1	1	1	1	2026-12-30 07:16:46.616794+00	2026-12-30 07:16:46.616794+00	01a2c5ce-fd8b-74b1-a200-1556d173e412	acme	{"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "status": "paused", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "15s", "ordering": "strict", "signature": "hmac", "event_types": ["*"], "external_id": "waiting"}
01a2c5cf-1490-7aaa-a808-4bc667fd2976	4	25	4	2026-12-30 07:16:52.50006+00	2026-12-30 07:16:54.141677+00	01a2c5cf-1afd-72f2-800f-77f4c1cabc75	acme	{"retry": {"schedule": ["10ms", "1h"], "stop_on_4xx": true, "disable_on_exhaustion": false}, "filter": "message.type != \\"ignored\\"", "format": "standard", "status": "disabled", "breaker": {"cooldown": "100ms", "failures": 0}, "timeout": "15s", "ordering": "key", "signature": "ed25519", "disabled_by": "admin", "event_types": ["*"], "disabled_reason": "manual", "ordering_by_default": true}
01a2c5cf-1b7f-707b-b86a-58c5ebde7d3d	30	32	30	2026-12-30 07:16:54.271713+00	2026-12-30 07:16:54.281134+00	01a2c5cf-1b7f-707f-97aa-80017c9ec97b	acme	{"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "status": "deleted", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "15s", "ordering": "key", "signature": "hmac", "event_types": ["*"], "ordering_by_default": true}
01a2c5cf-1ca7-780b-9e24-b91f31bffbbe	39	39	39	2026-12-30 07:16:54.568911+00	2026-12-30 07:16:54.568911+00	01a2c5cf-1ca7-7810-bc93-c19215230cfc	globex	{"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "locked": ["channels"], "status": "paused", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "15s", "channels": ["eu"], "ordering": "key", "former_id": "ep_1srOrx2ZWZBpBUvZwXKQmoEYga2", "signature": "hmac", "tls_expiry": {"at": "2126-12-06T07:16:54Z", "of": "tls.certificate"}, "event_types": ["*"], "svix_headers": true, "ordering_by_default": true}
\.


--
-- Data for Name: event_types; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.event_types (name, version, created_at, updated_at, deprecated, description, schema, example, archived) FROM stdin;
order.paid	1	2026-12-30 07:16:54.541145+00	2026-12-30 07:16:54.541145+00	f	Paid	\\x7b2274797065223a226f626a656374227d	\\x7b22746f74616c223a317d	f
\.


--
-- Data for Name: events; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.events ("position", occurred_at, id, kind, version, endpoint_id, tenant, type, traceparent, "timestamp", lane, cause, message, queued_at, started_at, due_at, duration_us, result, number, status_code, error, data, channels, hookline_us, queue_us, held_us, earlier_us, endpoint_version, spared) FROM stdin;
3	2026-12-30 07:16:46.678353+00	01a2c5ce-fdcd-7a0f-b075-d233849ced31	message.published	1	\N	acme	order.paid	\N	2026-12-30 07:16:46.669638+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
4	2026-12-30 07:16:52.50006+00	01a2c5cf-1490-7aaf-bd76-917cfb861d3d	endpoint.created	1	01a2c5cf-1490-7aaa-a808-4bc667fd2976	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}, "details": "01a2c5cf-1490-7aaf-bd76-917cfb861d3d", "settings": {"retry": {"schedule": ["10ms", "1h"], "stop_on_4xx": true, "disable_on_exhaustion": false}, "filter": "message.type != \\"ignored\\"", "format": "standard", "status": "active", "breaker": {"cooldown": "100ms", "failures": 1}, "timeout": "15s", "ordering": "key", "signature": "ed25519", "event_types": ["*"], "ordering_by_default": true}}	\N	\N	\N	\N	\N	\N	\N
5	2026-12-30 07:16:52.50006+00	01a2c5cf-1490-7bc3-b0dd-a6eee9edeab3	message.published	1	\N	_system	endpoint.created	\N	2026-12-30 07:16:52.496701+00	-3935028991556224225	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
6	2026-12-30 07:16:52.568758+00	01a2c5cf-14d1-70c5-97fa-af344eddc2d8	message.published	1	\N	acme	order.paid	\N	2026-12-30 07:16:52.561021+00	-1711630792762423481	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
7	2026-12-30 07:16:52.649564+00	01a2c5cf-14d1-70c5-97fa-af344eddc2d8	attempt.finished	1	01a2c5cf-1490-7aaa-a808-4bc667fd2976	\N	order.paid	\N	\N	\N	6	6	2026-12-30 07:16:52.568758+00	2026-12-30 07:16:52.64796+00	2026-12-30 07:16:52.658704+00	683	pending	1	500	\N	{"trying": {"counted": "2026-12-30T07:16:52.64864466Z", "planned": "2026-12-30T07:16:52.74864466Z"}, "cooldown": "100ms", "failures": 1, "last_error": "HTTP 500", "open_until": "2026-12-30T07:16:52.74864466Z", "failing_since": "2026-12-30T07:16:52.64864466Z"}	\N	79202	\N	\N	\N	4	\N
8	2026-12-30 07:16:52.649564+00	01a2c5cf-1528-7d48-8172-fa06619f2e23	breaker.opened	1	01a2c5cf-1490-7aaa-a808-4bc667fd2976	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"circuit": {"trying": {"counted": "2026-12-30T07:16:52.64864466Z", "planned": "2026-12-30T07:16:52.74864466Z"}, "cooldown": "100ms", "failures": 1, "last_error": "HTTP 500", "open_until": "2026-12-30T07:16:52.74864466Z", "failing_since": "2026-12-30T07:16:52.64864466Z"}}	\N	\N	\N	\N	\N	\N	\N
9	2026-12-30 07:16:52.649564+00	01a2c5cf-1528-7d8f-b5d3-64723f994464	message.published	1	\N	_system	breaker.opened	\N	2026-12-30 07:16:52.648871+00	-3935028991556224225	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
10	2026-12-30 07:16:52.778485+00	01a2c5cf-14d1-70c5-97fa-af344eddc2d8	attempt.finished	1	01a2c5cf-1490-7aaa-a808-4bc667fd2976	\N	order.paid	\N	\N	\N	6	6	2026-12-30 07:16:52.568758+00	2026-12-30 07:16:52.751066+00	\N	1268	succeeded	2	200	\N	{"last_success": "2026-12-30T07:16:52.752334745Z"}	\N	81623	\N	100001	683	4	\N
11	2026-12-30 07:16:52.778485+00	01a2c5cf-1590-7991-9158-be805a7391d9	breaker.closed	1	01a2c5cf-1490-7aaa-a808-4bc667fd2976	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"circuit": {"last_success": "2026-12-30T07:16:52.752334745Z"}}	\N	\N	\N	\N	\N	\N	\N
12	2026-12-30 07:16:52.778485+00	01a2c5cf-1590-79d3-bb7a-12fc2048f6fa	message.published	1	\N	_system	breaker.closed	\N	2026-12-30 07:16:52.752628+00	-3935028991556224225	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
13	2026-12-30 07:16:52.803393+00	01a2c5cf-15c2-7e28-860a-f39a03d19d57	endpoint.updated	1	01a2c5cf-1490-7aaa-a808-4bc667fd2976	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}, "details": "01a2c5cf-15c2-7e28-860a-f39a03d19d57", "settings": {"retry": {"schedule": ["10ms", "1h"], "stop_on_4xx": true, "disable_on_exhaustion": false}, "filter": "message.type != \\"ignored\\"", "format": "standard", "status": "active", "breaker": {"cooldown": "100ms", "failures": 0}, "timeout": "15s", "ordering": "key", "signature": "ed25519", "event_types": ["*"], "ordering_by_default": true}}	\N	\N	\N	\N	\N	\N	\N
14	2026-12-30 07:16:52.803393+00	01a2c5cf-15c2-7e22-858e-5a4168d7310d	message.published	1	\N	_system	endpoint.updated	\N	2026-12-30 07:16:52.802916+00	-3935028991556224225	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
15	2026-12-30 07:16:53.827902+00	01a2c5cf-19c3-7554-b8bd-da87c66e9afa	message.published	1	\N	acme	order.paid	\N	2026-12-30 07:16:53.827324+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
16	2026-12-30 07:16:53.831838+00	01a2c5cf-19c3-7554-b8bd-da87c66e9afa	attempt.finished	1	01a2c5cf-1490-7aaa-a808-4bc667fd2976	\N	order.paid	\N	\N	\N	15	15	2026-12-30 07:16:53.827902+00	2026-12-30 07:16:53.829408+00	\N	1025	failed	1	404	\N	{"trying": {"counted": "2026-12-30T07:16:53.830434057Z"}, "last_error": "HTTP 404", "last_success": "2026-12-30T07:16:52.752334745Z", "failing_since": "2026-12-30T07:16:53.830434057Z"}	\N	1506	\N	\N	\N	13	\N
17	2026-12-30 07:16:53.831838+00	01a2c5cf-19c6-7dec-8f62-2eda8e00f010	message.published	1	\N	_system	delivery.failed	\N	2026-12-30 07:16:53.83061+00	-3935028991556224225	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
18	2026-12-30 07:16:53.835763+00	01a2c5cf-19c9-7efc-98d4-728559159201	message.published	1	\N	acme	order.paid	\N	2026-12-30 07:16:53.833967+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
19	2026-12-30 07:16:53.8469+00	01a2c5cf-19d4-7659-a969-9e95859b6f32	message.published	1	\N	acme	ignored	\N	2026-12-30 07:16:53.844396+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
20	2026-12-30 07:16:53.853756+00	01a2c5cf-19c9-7efc-98d4-728559159201	attempt.finished	1	01a2c5cf-1490-7aaa-a808-4bc667fd2976	\N	order.paid	\N	\N	\N	18	18	2026-12-30 07:16:53.835763+00	2026-12-30 07:16:53.83714+00	2026-12-30 07:16:53.854719+00	7391	pending	1	500	\N	{"trying": {"spent": "14.097577ms", "counted": "2026-12-30T07:16:53.844531634Z", "planned": "2026-12-30T07:16:53.854719Z"}, "last_error": "HTTP 500", "last_success": "2026-12-30T07:16:52.752334745Z", "failing_since": "2026-12-30T07:16:53.830434057Z"}	\N	1377	\N	\N	\N	13	\N
21	2026-12-30 07:16:53.895091+00	01a2c5cf-19c9-7efc-98d4-728559159201	attempt.finished	1	01a2c5cf-1490-7aaa-a808-4bc667fd2976	\N	order.paid	\N	\N	\N	18	18	2026-12-30 07:16:53.835763+00	2026-12-30 07:16:53.86294+00	2026-12-30 08:22:38.304848+00	30943	pending	2	500	\N	{"trying": {"spent": "63.449283ms", "counted": "2026-12-30T07:16:53.89388334Z", "planned": "2026-12-30T08:22:38.304848Z"}, "last_error": "HTTP 500", "last_success": "2026-12-30T07:16:52.752334745Z", "failing_since": "2026-12-30T07:16:53.830434057Z"}	\N	9598	\N	10188	7391	13	\N
22	2026-12-30 07:16:54.104087+00	01a2c5cf-1ad6-767a-a635-51e5fd86da1a	message.erased	1	\N	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}, "message": 19, "message_id": "01a2c5cf-19d4-7659-a969-9e95859b6f32"}	\N	\N	\N	\N	\N	\N	\N
23	2026-12-30 07:16:54.126559+00	01a2c5cf-1aee-7041-8c2d-6da180610521	endpoint.updated	1	01a2c5cf-1490-7aaa-a808-4bc667fd2976	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}, "details": "01a2c5cf-1aee-7041-8c2d-6da180610521", "settings": {"retry": {"schedule": ["10ms", "1h"], "stop_on_4xx": true, "disable_on_exhaustion": false}, "filter": "message.type != \\"ignored\\"", "format": "standard", "status": "active", "breaker": {"cooldown": "100ms", "failures": 0}, "timeout": "15s", "ordering": "key", "signature": "ed25519", "event_types": ["*"], "ordering_by_default": true}}	\N	\N	\N	\N	\N	\N	\N
24	2026-12-30 07:16:54.126559+00	01a2c5cf-1aee-7038-a06c-429ac8454fd1	message.published	1	\N	_system	endpoint.updated	\N	2026-12-30 07:16:54.125999+00	-3935028991556224225	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
25	2026-12-30 07:16:54.141677+00	01a2c5cf-1afd-72f2-800f-77f4c1cabc75	endpoint.disabled	1	01a2c5cf-1490-7aaa-a808-4bc667fd2976	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}, "details": "01a2c5cf-1afd-72f2-800f-77f4c1cabc75", "settings": {"retry": {"schedule": ["10ms", "1h"], "stop_on_4xx": true, "disable_on_exhaustion": false}, "filter": "message.type != \\"ignored\\"", "format": "standard", "status": "disabled", "breaker": {"cooldown": "100ms", "failures": 0}, "timeout": "15s", "ordering": "key", "signature": "ed25519", "disabled_by": "admin", "event_types": ["*"], "disabled_reason": "manual", "ordering_by_default": true}}	\N	\N	\N	\N	\N	\N	\N
26	2026-12-30 07:16:54.141677+00	01a2c5cf-1afd-72eb-8e47-00e3d7f1e062	message.published	1	\N	_system	endpoint.disabled	\N	2026-12-30 07:16:54.141177+00	-3935028991556224225	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
27	2026-12-30 07:16:54.159179+00	01a2c5cf-1b0e-7a74-ae63-65073c568d3e	replay.requested	1	01a2c5cf-1490-7aaa-a808-4bc667fd2976	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}, "replay": {"after": 2, "filter": "message.type != \\"ignored\\"", "select": "failed", "expected": 1, "subscribed": ["*"], "retained_since": "2026-12-30T07:16:46.678354Z"}}	\N	\N	\N	\N	\N	\N	\N
28	2026-12-30 07:16:54.200148+00	01a2c5cf-1b37-722b-a864-f1901457125b	replay.cancelled	1	01a2c5cf-1490-7aaa-a808-4bc667fd2976	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}, "last_cause": 27, "first_cause": 27}	\N	\N	\N	\N	\N	\N	\N
29	2026-12-30 07:16:54.239376+00	01a2c5cf-1b5e-7cf0-a226-2caccb4b970f	replay.requested	1	01a2c5cf-1490-7aaa-a808-4bc667fd2976	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}, "replay": {"after": 2, "filter": "message.type != \\"ignored\\"", "select": "all", "expected": 2, "messages": [6, 18], "subscribed": ["*"]}}	\N	\N	\N	\N	\N	\N	\N
30	2026-12-30 07:16:54.271713+00	01a2c5cf-1b7f-707f-97aa-80017c9ec97b	endpoint.created	1	01a2c5cf-1b7f-707b-b86a-58c5ebde7d3d	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}, "details": "01a2c5cf-1b7f-707f-97aa-80017c9ec97b", "settings": {"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "status": "active", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "15s", "ordering": "key", "signature": "hmac", "event_types": ["*"], "ordering_by_default": true}}	\N	\N	\N	\N	\N	\N	\N
31	2026-12-30 07:16:54.271713+00	01a2c5cf-1b7f-712c-96a5-e8ea820b8495	message.published	1	\N	_system	endpoint.created	\N	2026-12-30 07:16:54.271033+00	874216602380597519	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
32	2026-12-30 07:16:54.281134+00	01a2c5cf-1b88-7978-9b86-0750bdf791e5	endpoint.deleted	1	01a2c5cf-1b7f-707b-b86a-58c5ebde7d3d	acme	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}, "details": "01a2c5cf-1b7f-707f-97aa-80017c9ec97b", "settings": {"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "status": "deleted", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "15s", "ordering": "key", "signature": "hmac", "event_types": ["*"], "ordering_by_default": true}}	\N	\N	\N	\N	\N	\N	\N
33	2026-12-30 07:16:54.281134+00	01a2c5cf-1b88-7a28-b2d6-4a7b46717d0f	message.published	1	\N	_system	endpoint.deleted	\N	2026-12-30 07:16:54.280621+00	874216602380597519	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
35	2026-12-30 07:16:54.328354+00	01a2c5cf-1bb7-729b-9919-fc9e7cb53d31	tenant.deleted	1	\N	former	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}}	\N	\N	\N	\N	\N	\N	\N
36	2026-12-30 07:16:54.328354+00	01a2c5cf-1bb7-739a-8758-885696096324	message.published	1	\N	_system	tenant.deleted	\N	2026-12-30 07:16:54.327172+00	3041692292288565333	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
37	2026-12-30 07:16:54.553723+00	01a2c5cf-1c99-7235-adde-7740999b1559	tenant.created	1	\N	globex	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}, "terms": {"limits": {"endpoints": 5}, "notices": true}}	\N	\N	\N	\N	\N	\N	\N
38	2026-12-30 07:16:54.553723+00	01a2c5cf-1c99-7277-b9c6-5255ca28ce8c	message.published	1	\N	_system	tenant.created	\N	2026-12-30 07:16:54.553153+00	6611742256093466599	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
39	2026-12-30 07:16:54.568911+00	01a2c5cf-1ca7-7810-bc93-c19215230cfc	endpoint.created	1	01a2c5cf-1ca7-780b-9e24-b91f31bffbbe	globex	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}, "details": "01a2c5cf-1ca7-7810-bc93-c19215230cfc", "settings": {"retry": {"schedule": ["5s", "5m", "30m", "2h", "5h", "10h", "14h", "20h", "24h"], "stop_on_4xx": false, "disable_on_exhaustion": false}, "format": "standard", "locked": ["channels"], "status": "paused", "breaker": {"cooldown": "10s", "failures": 5}, "timeout": "15s", "channels": ["eu"], "ordering": "key", "former_id": "ep_1srOrx2ZWZBpBUvZwXKQmoEYga2", "signature": "hmac", "tls_expiry": {"at": "2126-12-06T07:16:54Z", "of": "tls.certificate"}, "event_types": ["*"], "svix_headers": true, "ordering_by_default": true}}	\N	\N	\N	\N	\N	\N	\N
40	2026-12-30 07:16:54.568911+00	01a2c5cf-1ca7-7842-9326-f5be575f0a55	message.published	1	\N	_system	endpoint.created	\N	2026-12-30 07:16:54.567529+00	-2395339712181377537	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
41	2026-12-30 07:16:54.568911+00	01a2c5cf-1ca7-8842-9326-f5be575f0a55	message.published	1	\N	globex	endpoint.created	\N	2026-12-30 07:16:54.567529+00	-2395339712181377537	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
42	2026-12-30 07:16:54.591634+00	01a2c5cf-1cbd-794b-a4ee-dae1d81954a2	message.published	1	\N	globex	order.paid	\N	2026-12-30 07:16:54.589581+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{eu,us}	\N	\N	\N	\N	\N	\N
43	2026-12-30 07:16:54.617329+00	01a2c5cf-1cd6-7b11-8b5d-44810c8a4011	backlog.cancelled	1	01a2c5cf-1ca7-780b-9e24-b91f31bffbbe	globex	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}, "cancel": {"last": 9223372036854775807, "first": 0, "messages": [42]}}	\N	\N	\N	\N	\N	\N	\N
45	2026-12-30 07:16:54.731601+00	01a2c5cf-1d4b-739b-86f0-1b6169fe1e7c	message.published	1	\N	globex	order.paid	\N	2026-12-30 07:16:54.731199+00	7048573646275362257	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
46	2026-12-30 07:16:54.735587+00	01a2c5cf-1d4e-742d-aa1d-3195935af1d4	erasure.requested	1	\N	globex	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}, "erasure": {"lane": 7048573646275362257, "key_hash": "61d19062e76c3dd0a7c4df471193796e58c1379cc2a3df4e1d0799e298d09a32"}}	\N	\N	\N	\N	\N	\N	\N
44	2026-12-30 07:16:54.70902+00	01a2c5cf-1d34-7784-a5b0-a4711ceb98e4	replay.requested	1	01a2c5cf-1ca7-780b-9e24-b91f31bffbbe	globex	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}, "replay": {"rate": 10, "after": 40, "select": "missed", "channels": ["eu"], "expected": 1, "background": true, "subscribed": ["*"], "retained_since": "2026-12-30T07:16:46.678354Z"}}	\N	\N	\N	\N	\N	\N	\N
47	2026-12-30 07:16:54.750026+00	01a2c5cf-1d5c-7809-98c5-a38ea1323815	erasure.finished	1	\N	globex	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{}	\N	\N	\N	\N	\N	\N	\N
48	2026-12-30 07:16:55.34562+00	01a2c5cf-1fb0-7e97-9f22-f076ccb6f9a0	message.published	1	\N	globex	order.paid	\N	2026-12-30 07:16:55.343979+00	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
49	2026-12-30 07:16:55.380351+00	01a2c5cf-1fd3-7d5e-8a72-9a83254ed3e9	tenant.updated	1	\N	globex	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	{"actor": {"type": "admin"}, "terms": {"limits": {"endpoints": 5}, "notices": true, "suspended": true, "suspended_at": "2026-12-30T07:16:55.379872744Z"}}	\N	\N	\N	\N	\N	\N	\N
50	2026-12-30 07:16:55.380351+00	01a2c5cf-1fd3-7de8-b618-6c5dbf6cefbb	message.published	1	\N	_system	tenant.updated	\N	2026-12-30 07:16:55.379903+00	6611742256093466599	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
\.


--
-- Data for Name: failures; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.failures (node_id, work, complaint, subject, error, lasted, noted_at) FROM stdin;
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
01a2c5cf-1490-7aaa-a808-4bc667fd2976	6	6	succeeded	{7,10}
01a2c5cf-1490-7aaa-a808-4bc667fd2976	15	15	failed	{16}
01a2c5ce-fd8b-74ac-91d7-0831efbce5d1	19	19	cancelled	{}
01a2c5cf-1490-7aaa-a808-4bc667fd2976	27	15	cancelled	{}
01a2c5cf-1ca7-780b-9e24-b91f31bffbbe	42	42	cancelled	{}
\.


--
-- Data for Name: finishing; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.finishing (endpoint_id, partition, epoch, node_id) FROM stdin;
\.


--
-- Data for Name: held_records; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.held_records (number, source, created_at, place, tenant, type, reason, headers, body) FROM stdin;
1	01a2c5cf-1dc1-7123-a546-7e9250b08bf7	2026-12-30 07:16:55.350901+00	2@1798615014846797031	globex	order.paid	data: use exactly one JSON value	\\x5b224f6d746c65513d3d222c22222c224f6e527663476c6a222c2262334a6b5a584a7a222c224f6e4268636e527064476c7662673d3d222c224d413d3d222c224f6d396d5a6e4e6c64413d3d222c224d673d3d225d	\\x6e6f204a534f4e
\.


--
-- Data for Name: idempotency_keys; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.idempotency_keys (tenant, key, message_id, "timestamp", accepted_at, fingerprint, "position") FROM stdin;
acme	order-1	01a2c5cf-14d1-70c5-97fa-af344eddc2d8	2026-12-30 07:16:52.561021+00	2026-12-30 07:16:52.568758+00	\\x8b80b62057db042ae29a6bce22bded63afbb94c57e8ece4e3fd462413e9affa2	6
globex	src_01mb2wy7e1e4htahkyj98b12zq1@1798615014846057166	01a2c5cf-1fb0-7e97-9f22-f076ccb6f9a0	2026-12-30 07:16:55.343979+00	2026-12-30 07:16:55.34562+00	\\xeed4098424f50a4e6bcd13c6cc3d173b9eb81584cd054cef451d301f75717772	48
\.


--
-- Data for Name: leases; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.leases (partition, node_id, epoch) FROM stdin;
0	\N	119210875
1	\N	91536955
2	\N	5668526
3	\N	126044203
4	\N	169628070
5	\N	154039591
6	\N	87842405
7	\N	59193501
8	\N	81146508
9	\N	75426556
10	\N	174288354
11	\N	51522057
12	\N	142787849
13	\N	132376702
14	\N	163208653
15	\N	167805501
16	\N	12156730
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
1	0	t	2026-12-30 07:16:40.776987
2	1	t	2026-12-30 07:16:40.794667
3	2	t	2026-12-30 07:16:40.882348
4	3	t	2026-12-30 07:16:40.911853
5	4	t	2026-12-30 07:16:40.91613
6	5	t	2026-12-30 07:16:40.919609
7	6	t	2026-12-30 07:16:40.924378
8	7	t	2026-12-30 07:16:40.934421
9	8	t	2026-12-30 07:16:40.95179
10	9	t	2026-12-30 07:16:40.961926
11	10	t	2026-12-30 07:16:40.965487
12	11	t	2026-12-30 07:16:40.977627
13	12	t	2026-12-30 07:16:40.979506
14	13	t	2026-12-30 07:16:40.995482
15	14	t	2026-12-30 07:16:41.016072
16	15	t	2026-12-30 07:16:41.016315
17	16	t	2026-12-30 07:16:41.017825
18	17	t	2026-12-30 07:16:41.021361
19	18	t	2026-12-30 07:16:41.034753
20	19	t	2026-12-30 07:16:41.037042
21	20	t	2026-12-30 07:16:41.037821
22	21	t	2026-12-30 07:16:41.037959
23	22	t	2026-12-30 07:16:41.052147
24	23	t	2026-12-30 07:16:41.076693
25	24	t	2026-12-30 07:16:41.078174
26	25	t	2026-12-30 07:16:41.084917
27	26	t	2026-12-30 07:16:41.095329
\.


--
-- Data for Name: nodes; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.nodes (id, beat, expires_at, delivers, address, member, keys) FROM stdin;
\.


--
-- Data for Name: outbox_rows; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.outbox_rows (outbox, message_id, number, stored) FROM stdin;
\.


--
-- Data for Name: outboxes; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.outboxes (id, notes, ours) FROM stdin;
\.


--
-- Data for Name: payloads; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.payloads (message_id, "position", idempotency_key, ordering_key, data) FROM stdin;
01a2c5ce-fdcd-7a0f-b075-d233849ced31	3	\N	\N	\\x7b7d
01a2c5cf-1490-7bc3-b0dd-a6eee9edeab3	5	\N	ep_01mb2wy54gfanag22brskztabp	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6232777935346766616e616732326272736b7a74616270222c22656e64706f696e745f6e616d65223a2242757379222c22737461747573223a22616374697665227d
01a2c5cf-14d1-70c5-97fa-af344eddc2d8	6	order-1	customer-1	\\x7b22746f74616c223a20312e31302c2020226e6f7465223a223cc3bc3e227d
01a2c5cf-1528-7d8f-b5d3-64723f994464	9	\N	ep_01mb2wy54gfanag22brskztabp	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6232777935346766616e616732326272736b7a74616270222c22656e64706f696e745f6e616d65223a2242757379222c226c6173745f6572726f72223a224854545020353030222c22737461747573223a22616374697665227d
01a2c5cf-1590-79d3-bb7a-12fc2048f6fa	12	\N	ep_01mb2wy54gfanag22brskztabp	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6232777935346766616e616732326272736b7a74616270222c22656e64706f696e745f6e616d65223a2242757379222c22737461747573223a22616374697665227d
01a2c5cf-15c2-7e22-858e-5a4168d7310d	14	\N	ep_01mb2wy54gfanag22brskztabp	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6232777935346766616e616732326272736b7a74616270222c22656e64706f696e745f6e616d65223a2242757379222c22737461747573223a22616374697665227d
01a2c5cf-19c3-7554-b8bd-da87c66e9afa	15	\N	\N	\\x7b7d
01a2c5cf-19c6-7dec-8f62-2eda8e00f010	17	\N	ep_01mb2wy54gfanag22brskztabp	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6232777935346766616e616732326272736b7a74616270222c22656e64706f696e745f6e616d65223a2242757379222c226c6173745f6572726f72223a224854545020343034222c2264656c69766572795f6964223a22646c765f30303030303030303030303037746732326272736b7a74616270222c226d6573736167655f6964223a226d73675f30316d62327779366533656e616268666574677a333678367174222c226d6573736167655f74797065223a226f726465722e70616964222c22617474656d707473223a312c227374617475735f636f6465223a3430347d
01a2c5cf-19c9-7efc-98d4-728559159201	18	\N	\N	\\x7b7d
01a2c5cf-19d4-7659-a969-9e95859b6f32	19	\N	\N	\N
01a2c5cf-1aee-7038-a06c-429ac8454fd1	24	\N	ep_01mb2wy54gfanag22brskztabp	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6232777935346766616e616732326272736b7a74616270222c22656e64706f696e745f6e616d65223a2242757379222c226c6173745f6572726f72223a224854545020353030222c22737461747573223a22616374697665227d
01a2c5cf-1afd-72eb-8e47-00e3d7f1e062	26	\N	ep_01mb2wy54gfanag22brskztabp	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6232777935346766616e616732326272736b7a74616270222c22656e64706f696e745f6e616d65223a2242757379222c226c6173745f6572726f72223a224854545020353030222c22737461747573223a2264697361626c6564222c2264697361626c65645f726561736f6e223a226d616e75616c227d
01a2c5cf-1b7f-712c-96a5-e8ea820b8495	31	\N	ep_01mb2wy6vze1xvgtjrrqnxwz9x	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6232777936767a6531787667746a7272716e78777a3978222c22737461747573223a22616374697665227d
01a2c5cf-1b88-7a28-b2d6-4a7b46717d0f	33	\N	ep_01mb2wy6vze1xvgtjrrqnxwz9x	\\x7b2274656e616e74223a2261636d65222c22656e64706f696e745f6964223a2265705f30316d6232777936767a6531787667746a7272716e78777a3978222c22737461747573223a2264656c65746564227d
01a2c5cf-1bb7-739a-8758-885696096324	36	\N	former	\\x7b2274656e616e74223a22666f726d6572227d
01a2c5cf-1c99-7277-b9c6-5255ca28ce8c	38	\N	globex	\\x7b2274656e616e74223a22676c6f626578222c226e616d65223a22476c6f626578222c22737461747573223a22616374697665227d
01a2c5cf-1ca7-7842-9326-f5be575f0a55	40	\N	ep_01mb2wy757f05sw95s3wrvzyxy	\\x7b2274656e616e74223a22676c6f626578222c22656e64706f696e745f6964223a2265705f30316d623277793735376630357377393573337772767a797879222c22737461747573223a22706175736564227d
01a2c5cf-1ca7-8842-9326-f5be575f0a55	41	\N	ep_01mb2wy757f05sw95s3wrvzyxy	\\x7b2274656e616e74223a22676c6f626578222c22656e64706f696e745f6964223a2265705f30316d623277793735376630357377393573337772767a797879222c22737461747573223a22706175736564227d
01a2c5cf-1cbd-794b-a4ee-dae1d81954a2	42	\N	\N	\\x7b7d
01a2c5cf-1d4b-739b-86f0-1b6169fe1e7c	45	\N	\N	\N
01a2c5cf-1fb0-7e97-9f22-f076ccb6f9a0	48	src_01mb2wy7e1e4htahkyj98b12zq1@1798615014846057166	\N	\\x7b22746f74616c223a327d
01a2c5cf-1fd3-7de8-b618-6c5dbf6cefbb	50	\N	globex	\\x7b2274656e616e74223a22676c6f626578222c226e616d65223a22476c6f626578222c22737461747573223a2273757370656e646564222c226368616e676564223a5b22737461747573225d7d
\.


--
-- Data for Name: portal_links; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.portal_links (token_id, hash, expires_at, return_url) FROM stdin;
01a2c5cf-1c77-7487-b0ed-8472a5057deb	\\x70790fc9e230f6d79b6f5616a536065c8a92264251999446971589327b225f9b	2027-01-06 07:16:54.519285+00	
\.


--
-- Data for Name: replay_jobs; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.replay_jobs (id, number, tenant, created_at, plan, walked, examined, left_out, cancelled, open) FROM stdin;
\.


--
-- Data for Name: replays; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.replays ("position", endpoint_id, id, background, rate, job) FROM stdin;
27	01a2c5cf-1490-7aaa-a808-4bc667fd2976	01a2c5cf-1b0e-7a74-ae63-65073c568d3e	f	\N	\N
29	01a2c5cf-1490-7aaa-a808-4bc667fd2976	01a2c5cf-1b5e-7cf0-a226-2caccb4b970f	f	\N	\N
44	01a2c5cf-1ca7-780b-9e24-b91f31bffbbe	01a2c5cf-1d34-7784-a5b0-a4711ceb98e4	t	10	\N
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

COPY hookline.retention (only_row, "position", occurred_at, verdict, keys_through, period, audit_period) FROM stdin;
t	3	2026-12-30 07:16:46.678353+00	2	-infinity	00:00:00	00:00:00
\.


--
-- Data for Name: schema_state; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.schema_state (only_row, fence, finished, functions) FROM stdin;
t	26	26	6894b032b89c99d425eefe1d2c5e7cbe4814f7491ee5339b5cddf29489665514
\.


--
-- Data for Name: sealed; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.sealed (id, owner, bytes) FROM stdin;
00000000-0000-0000-0000-000000000000	00000000-0000-0000-0000-000000000000	\\x01db1a5bae6009383965305724569e227c71f365fe550b1dec1eb9b0a72d1190d3
01a2c5ce-fd8b-74b1-a200-1556d173e412	01a2c5ce-fd8b-74ac-91d7-0831efbce5d1	\\x01db1a5bae8f7506673f9273e3712ef5684e9d0a7f9781a1e4e4ea495335908ccc958203d7788fdcebe96eb2b4c1b456551388f1d6816d26c38d515266a11102785a8f3416a34387d889245ed8660f33355147152c7ad4579c5c954a97adef87d264570d261579100512888e123593630fbb2c40b8557d791232c1357c4b3ed1f71af5a22820c3ab5af17214d6ed37847c400a3a96a3702472df118ce28e18d025488bb6a201
01a2c5cf-1490-7aaf-bd76-917cfb861d3d	01a2c5cf-1490-7aaa-a808-4bc667fd2976	\\x01db1a5bae969ef5231377e9a7b3953a3a1136d2001383f4c9f6cf445fe5ada04eb9cee290d322c9e8feb7b5c5f6606d1e155074b72c5a7b50f66e1b45b55891f43f8973e6f358c18de61e9d8e6ee44ed0668a994c2fba1371907ddca91f657fb78449132f43fe35cd8968015bff6703ceb54a94023748e1d6452b6f47d94019a2dd6da4a6264267d269691f2e7b3b74cd4ac7b1302d3a72a35ec29852d13eebf00794f0431ea23399c09f
01a2c5cf-15c2-7e28-860a-f39a03d19d57	01a2c5cf-1490-7aaa-a808-4bc667fd2976	\\x01db1a5baec5e8548cf5a28f421f4c422ca4bb747f24b82e986e15c1b13f43ffc754b24e37be3405c9b407cba19530e09e58f808d40f27d67b85eb8fc2e4ec6eeab9ba6dc96d9eacc015ba2759ab21150de5b86053f2c782af8f1e0e7ca91ba47bc1a837744543e04f5471186a28654dc73d71d1570e96b604fe6252039f3ae45dbc29f5cea7af92cc4c3db60a453b249eeba55f3a87fb25367bb24ee3e4a434b8346ccb5e81012409421a
01a2c5cf-1aee-7041-8c2d-6da180610521	01a2c5cf-1490-7aaa-a808-4bc667fd2976	\\x01db1a5bae53b9a0d4b31f979fe97f5402d1ea83b59ff864a0ad6c5842dab5a898fbedf9d3e2d158f5a297e33cfb737c923aea4c577c02c4d5c5473f1fb469281759dea72fdb35fc08da9df56d53af4488771d7c126b2c52f408d5ccbc1a68216ae191b94d77525d43a1f282bc1eadbdb296e6566e92dc2f3806dea6778a063147df3b92ac16e63cafa6127486c2d68e12d852bbe202a0a117c94b7b3bb33144f1bca74fcf7ceced8d9986c30a2544093adcfa925912a5b6201ee2db5170c4628f134f328758b52f48c04f75594e9e79c7786ab2f30eb5125d02a2c4dc3ba4bdd26be11888f1573d308e37d314e136dc9d5e5965ddacf30d9c6d58066987710db9da4a7e24b3376a9c6c5990d122701efe8ec3860debbe4b662327be951ec1d4
01a2c5cf-1afd-72f2-800f-77f4c1cabc75	01a2c5cf-1490-7aaa-a808-4bc667fd2976	\\x01db1a5bae88169a9f6a83838108db0f9b7feacc74b4a6d1d17e591d8992b5b4ca60c9d14cb88f9da801cd0598240c7d40350135707a7b276f384f6f02c0912270c72b0fae15c34d55cd988fa102bab5025efe7e317c1745f0caaf285a398eb5790e761a7dde1237106ac468607fe8eba2cf0c968a86a6cc42383f3ec238a01d51cfd876020e2ffb3359189e4525f4b12a93a2e466fa2fe492794dde8c1dcf998295686f4439089230f1bbbe520e157ba8667acde33ac8094e4ace9f2ef4871133e3f06d2f14292d9a2819bbc9b4746f152e47d0091c5f57e9290ae822edba246b14ff6ccf2b394cebba81f7824bb23b703b5dfb60d85fca496d3185a9859ca3cfb388b5816150d086d24f8bfaf896e0fc21292f89830d0faf51617bf48d2f18
01a2c5cf-1b7f-707f-97aa-80017c9ec97b	01a2c5cf-1b7f-707b-b86a-58c5ebde7d3d	\\x01db1a5baeca0ce2f1882abb88cf7e8ecc72a12dc445967ad12bf77269c384a765898d94064b79b9a8f895f4b797c628c51f02d9a36178e07b22c8b72a72a72ee6aafe3a36aeb22845b610e7547069aee784a57e8745ec670d47592822bb79a72abd06ba3d7103c43721121506b9b7708d1603f6c497f0b69a553f1ca4196a
01a2c5cf-1c87-7602-95cd-256de951182a	01a2c5cf-1c87-7602-95cd-256de951182a	\\x01db1a5bae0da6b1e713d88397d51f408d32faef55ddcfe8682caed221f7a764380c21eff95a999aa6588e3057b1bebf285af2260641826585
01a2c5cf-1ca7-7810-bc93-c19215230cfc	01a2c5cf-1ca7-780b-9e24-b91f31bffbbe	\\x01db1a5bae6b7a7218689b4b055ff3575b57218f29517947576dc3e47122a89c77dbd7caa04070c1cffba8cb0b0a94ac949ea76f3c892d449260d8b0ba12f4573218272f253cc9a2c730603518e6cacda17258efcad8036038147b84291346d97ce18052187f92356f8d2f251ada5fa90cc19a3ba5bf984bbfce4771a25cbd208b1e037af4881e8428b6ab54c38143b3110c9dd9d5f680756f7df637ba0c8b595b945ae5d92518ef2b468674901e8b82434740346eaccf189f04fdd1ec11f199295d39b89ba1c0747fbcc69488d8f1243c5713d558d55c090901f67682e432078e01dd1dae2a1c0d711c6f67eef03048b617eb9adbb3dce9685f357cde495d02c7f5fe2113563c6d7f97c8b9527c11c900017cb0f3d4b8b04156823ff0afeac6ddd52cf47e9fedfe778367dbc0f1931b2179f7ddd2603e291d2b2560aef91aa3def98eeca2c01b8087c76204b110012644cbf2bb1f57f78a38f7cc84837a9c5f1e26f0236e334ce86e1ae19ce7eaa77f4222cfb4a03e22e4e5a5237997c2e955b516b6b267dcb9d663a4901fe41b718fae67367abe0d0c82aacc4222563e73de507efc993cb591892ba50731ff5e5fcdc63edfcd29c04912b4829c650a770d4e254310e5dec32de810874983eb59a1c362960a69013b0c308cf46f263ba86835d428460a1b907995177fb471b43e81a4ab7ac72c2f0357369f5b6a69e0f9de4008569957c25a12e426b9554dddbf01173680d5d59a8af1280c7bc6f2427484916fb79cff8205f2f1bb857b879736bdefad4b85095f249ad8469f8c5b2355e21ad216ff1bd5c9159ab21d177e8f2c227c2c7433bbe8a18f0349b5e3e1cd8b376cd2129abdaa31d508264d0a8a7f7d00ec9458e53519277a490e2df8ade48399d398aa3eb7bf965872d328b49f8dcbe58e61d5dd58756d0fe344dae3d237e172fb946a25af228a149dab69789ed36b28d978a2b6998bb017cedf94725a7a2bbb15bb73a65417cdf17852901148c5f446dbd590631b6fb6d6f6d7b55ea350bfe0bcea73d1ea623886c007aa48e185c33845a766f48e59a20389453133f99afb071b2487a22dbf867a33ca19cd55063825067de63312d578e94b48b4e5d8ac345ea79fb18120ba96ac39a65c57af5d895d118bbdc5fd32962a763921743b12c3cdbffe0d248d51fbc13d2dcd6e5ab090afaa8b215ae78364e3891ddded38d5102f14a5895f3f817fe4a58a9dba7f2e022382f9cce2bd196aa2bc3005f402d405c339d77f7f6ae246c5bbb1d946bfe479ae3f623ce8ebeeaf63671550c55ff7eb4effc7455d992d394074e9a30eed33411e1be88b30e0d52c380c74a7f413ffe282a66da320d00dfd7b7c28956eb6e93dff9d75f2fb46294cf3f1e1bf0dd463e19565a89d6847ec3d75b599f4815e40daf4412b3b0207629c5c41c5371128326084f6aef6a5e82cd6d2c5e9dc0e3dd0be047135b95d78b3f41c626eddf598d83cd00d9202e2f1536afd4e7fd527a18ed70ef629e5245e255e2ccac32a4c8924fb4a8993532e115bf653f94682051a342b7d6b62edb0dbb887e8c320e6a4e7070a042f30fb5f951d478c5b5ea451483bded660cac6b5031dc1729dd9779eb2a02605474066f6a6cdfea2b27204d49e91e05c70f0269778c4acdb104bdb80b2f67ac0f06c90884c996d810943c504e057a135f1ffa8a24b6fbe45d1c13a3428bb0713f88f56abbfe0da966b3015c5d40c1a085a8a5d5b22b2fe0b66363a9cd6ec2929e3c51adeac425cf1245480cec2e348f3e874e7fd134d823a87ad9bbb70ca856d9710cdcf0b0627540c0d4ea8fe2bfeca9d43e2a0096662858e4379281a2f9d82040e4df68a940bb7789740194c42843da37e8cf952260bc30593064ead053feab964664a9756eb6e168b0d86c1f1562c68259fe022c76d4882026a7f5f0512d29d9ad3e003e1423d2030ac0d8b9c38ecfcaee7ad517d769c78a0f8aa56e8e7d3c5ce869f0844070916fca8a1196892720fad726aaf385434233af7a701bceba5359a15313d4ffe9d9b3fa155b4c2e3b395ddc46cdb253faca7b41dd3def405655af1ed4407d6618738672a51f02e5672349ecc25eb8389a0f3297820bc938ab6ea9eca5d2576a785453d4dabec2108c192bc0f590673f292d173661e2ff5ea0b08e570b62e17a30e5ad3a23d983694598a50d2feab83a9f447f70ac0880cf1d38cd9dbe6380e1da5caeb720ca7c64c8fc63503631fc534a3cc5684d8802a43d8ffcb858e5700575771dbdab7f9431a1d7750db588494bc3efb4f027fbb29e64e1549470cdac363ea8c74237dc424477a1c6d5f4b979a49de2df1e5480497d21531fe7ae2aac5fcf51d41715298800c94458a493214e5590414bb49cc54dbf98ede3a446be02c342b6b7b1130c72e85d5ea37b5917da4e27d4805f828a7d776bcc61d6e6015db84f9aab5db4c7a74afe4628ec097d37a10c063f4611b4fbb2a75570667dd8fd7dc2d1ff4944cfd61
01a2c5cf-1dc1-7123-a546-7e9250b08bf7	01a2c5cf-1dc1-7123-a546-7e9250b08bf7	\\x01db1a5bae111d7922f4bf0a8fc01e3375e98090d9b278df4781fdc27b7ea408e4bf31b7f653bec1ba2778d5d705d0ae28069baae3400ad1fa97f342dc3b1657649f6783745be2176f2da84e571e17aec924d0d49fa345a23b
\.


--
-- Data for Name: sessions; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.sessions (hash, token_id, number, expires_at) FROM stdin;
\.


--
-- Data for Name: setbacks; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.setbacks ("position", set_from, set_to) FROM stdin;
\.


--
-- Data for Name: source_activity; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.source_activity (id, accepted_at, refused_at, refusal, reported_at, consumption) FROM stdin;
01a2c5cf-1dc1-7123-a546-7e9250b08bf7	2026-12-30 07:16:55.349587+00	\N	\N	\N	\N
\.


--
-- Data for Name: sources; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.sources (id, number, version, created_at, updated_at, tenant, settings) FROM stdin;
01a2c5cf-1c87-7602-95cd-256de951182a	1	1	2026-12-30 07:16:54.536084+00	2026-12-30 07:16:54.536084+00	acme	{"name": "shop", "type": "shop", "scheme": "token"}
01a2c5cf-1dc1-7123-a546-7e9250b08bf7	2	2	2026-12-30 07:16:54.849266+00	2026-12-30 07:16:55.376127+00	globex	{"type": "order.paid", "broker": {"url": "nats://127.0.0.1:37605", "topic": "orders", "paused": true}, "scheme": ""}
\.


--
-- Data for Name: stats; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.stats (tenant, endpoint_id, minutes, start, messages, attempts, succeeded, failed_deliveries, latency, duration, split, hookline_us, queue_us, held_us, receiver_us, hookline, queue, held, receiver, type) FROM stdin;
_system	ffffd663-77cf-1c1e-0a05-05c2f66ef62b	60	2026-12-30 07:00:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	tenant.created
_system	ffff7ae6-f0f2-0e47-8bd5-affe2c25c888	60	2026-12-30 07:00:00+00	2	0	0	0	0	0	0	0	0	0	0	0	0	0	0	endpoint.updated
_system	ffff4257-d255-14ee-a8c1-5785d38e6ba0	60	2026-12-30 07:00:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	breaker.opened
_system	ffff7282-ff1b-4680-944a-d8e209e0f82e	60	2026-12-30 07:00:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	endpoint.deleted
acme	01a2c5cf-1490-7aaa-a808-4bc667fd2976	1	2026-12-30 07:16:00+00	0	5	1	1	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000001000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1	81623	0	100001	1951	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	0	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	\N
_system	ffff7ae6-f0f2-0e47-8bd5-affe2c25c888	1	2026-12-30 07:16:00+00	2	0	0	0	0	0	0	0	0	0	0	0	0	0	0	endpoint.updated
acme	ffff3514-cf81-6e54-07a3-9cb7a1c1e124	1	2026-12-30 07:16:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	ignored
_system	ffff9288-b0db-0f37-dbd9-c9e17de1c63f	1	2026-12-30 07:16:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	delivery.failed
_system	ffff6027-579e-e693-d8e2-75ce1e89a4a9	1	2026-12-30 07:16:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	endpoint.disabled
globex	ffff1d4e-462e-7676-3d17-9f39eddea938	1	2026-12-30 07:16:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	endpoint.created
acme	01a2c5cf-1490-7aaa-a808-4bc667fd2976	60	2026-12-30 07:00:00+00	0	5	1	1	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000001000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1	81623	0	100001	1951	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	0	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	\N
acme	00000000-0000-0000-0000-000000000000	60	2026-12-30 07:00:00+00	5	5	1	1	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000001000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1	81623	0	100001	1951	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	0	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	\N
_system	ffff6027-579e-e693-d8e2-75ce1e89a4a9	60	2026-12-30 07:00:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	endpoint.disabled
_system	ffff115e-f730-148f-e0ea-e5259c5a023a	60	2026-12-30 07:00:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	breaker.closed
_system	ffff9288-b0db-0f37-dbd9-c9e17de1c63f	60	2026-12-30 07:00:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	delivery.failed
	ffff1d4e-462e-7676-3d17-9f39eddea938	60	2026-12-30 07:00:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	endpoint.created
	ffff3514-cf81-6e54-07a3-9cb7a1c1e124	1	2026-12-30 07:16:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	ignored
acme	00000000-0000-0000-0000-000000000000	1	2026-12-30 07:16:00+00	5	5	1	1	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000001000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1	81623	0	100001	1951	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	0	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	\N
globex	ffff1d4e-462e-7676-3d17-9f39eddea938	60	2026-12-30 07:00:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	endpoint.created
_system	ffff687b-6a6c-ade5-cd41-167ce74b3c60	1	2026-12-30 07:16:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	tenant.deleted
_system	ffff115e-f730-148f-e0ea-e5259c5a023a	1	2026-12-30 07:16:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	breaker.closed
acme	ffff1baa-1f0e-3c2b-82ea-eb28577a26d5	1	2026-12-30 07:16:00+00	4	5	1	1	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000001000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1	81623	0	100001	1951	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	0	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	order.paid
acme	ffff1baa-1f0e-3c2b-82ea-eb28577a26d5	60	2026-12-30 07:00:00+00	4	5	1	1	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000001000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1	81623	0	100001	1951	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	0	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	order.paid
	ffff1baa-1f0e-3c2b-82ea-eb28577a26d5	1	2026-12-30 07:16:00+00	7	5	1	1	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000001000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1	81623	0	100001	1951	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	0	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	order.paid
_system	00000000-0000-0000-0000-000000000000	1	2026-12-30 07:16:00+00	13	0	0	0	0	0	0	0	0	0	0	0	0	0	0	\N
	ffff1baa-1f0e-3c2b-82ea-eb28577a26d5	60	2026-12-30 07:00:00+00	7	5	1	1	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000001000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1	81623	0	100001	1951	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	0	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	order.paid
	00000000-0000-0000-0000-000000000000	1	2026-12-30 07:16:00+00	9	5	1	1	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000001000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1	81623	0	100001	1951	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	0	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	\N
_system	00000000-0000-0000-0000-000000000000	60	2026-12-30 07:00:00+00	13	0	0	0	0	0	0	0	0	0	0	0	0	0	0	\N
globex	ffff1baa-1f0e-3c2b-82ea-eb28577a26d5	60	2026-12-30 07:00:00+00	3	0	0	0	0	0	0	0	0	0	0	0	0	0	0	order.paid
globex	ffff1baa-1f0e-3c2b-82ea-eb28577a26d5	1	2026-12-30 07:16:00+00	3	0	0	0	0	0	0	0	0	0	0	0	0	0	0	order.paid
_system	ffff4257-d255-14ee-a8c1-5785d38e6ba0	1	2026-12-30 07:16:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	breaker.opened
	ffff3514-cf81-6e54-07a3-9cb7a1c1e124	60	2026-12-30 07:00:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	ignored
acme	ffff3514-cf81-6e54-07a3-9cb7a1c1e124	60	2026-12-30 07:00:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	ignored
_system	ffff1d4e-462e-7676-3d17-9f39eddea938	1	2026-12-30 07:16:00+00	3	0	0	0	0	0	0	0	0	0	0	0	0	0	0	endpoint.created
_system	ffffd663-77cf-1c1e-0a05-05c2f66ef62b	1	2026-12-30 07:16:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	tenant.created
_system	ffff687b-6a6c-ade5-cd41-167ce74b3c60	60	2026-12-30 07:00:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	tenant.deleted
_system	ffff7282-ff1b-4680-944a-d8e209e0f82e	1	2026-12-30 07:16:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	endpoint.deleted
_system	ffff1d4e-462e-7676-3d17-9f39eddea938	60	2026-12-30 07:00:00+00	3	0	0	0	0	0	0	0	0	0	0	0	0	0	0	endpoint.created
	ffff1d4e-462e-7676-3d17-9f39eddea938	1	2026-12-30 07:16:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	endpoint.created
_system	ffff23a2-1127-cb6f-5582-734da4469a73	1	2026-12-30 07:16:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	tenant.updated
globex	00000000-0000-0000-0000-000000000000	60	2026-12-30 07:00:00+00	4	0	0	0	0	0	0	0	0	0	0	0	0	0	0	\N
_system	ffff23a2-1127-cb6f-5582-734da4469a73	60	2026-12-30 07:00:00+00	1	0	0	0	0	0	0	0	0	0	0	0	0	0	0	tenant.updated
	00000000-0000-0000-0000-000000000000	60	2026-12-30 07:00:00+00	9	5	1	1	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000001000000000000000000000000000000000001000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1	81623	0	100001	1951	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	0	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	1000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000	\N
globex	00000000-0000-0000-0000-000000000000	1	2026-12-30 07:16:00+00	4	0	0	0	0	0	0	0	0	0	0	0	0	0	0	\N
\.


--
-- Data for Name: stats_offset; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.stats_offset (only_row, through, typed_after) FROM stdin;
t	50	0
\.


--
-- Data for Name: tasks; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.tasks ("position", kind, endpoint_id, first_cause, last_cause, message, progress, queued, skipped, done) FROM stdin;
22	message.erased	\N	\N	\N	19	0	0	0	t
27	replay.requested	01a2c5cf-1490-7aaa-a808-4bc667fd2976	\N	\N	\N	19	1	0	t
28	replay.cancelled	01a2c5cf-1490-7aaa-a808-4bc667fd2976	27	27	\N	0	0	0	t
29	replay.requested	01a2c5cf-1490-7aaa-a808-4bc667fd2976	\N	\N	\N	18	2	0	t
32	endpoint.deleted	01a2c5cf-1b7f-707b-b86a-58c5ebde7d3d	0	32	\N	0	0	0	t
35	tenant.deleted	\N	\N	\N	\N	0	0	0	t
43	backlog.cancelled	01a2c5cf-1ca7-780b-9e24-b91f31bffbbe	\N	\N	\N	0	1	0	t
44	replay.requested	01a2c5cf-1ca7-780b-9e24-b91f31bffbbe	\N	\N	\N	42	1	0	t
46	erasure.requested	\N	\N	\N	\N	45	1	0	t
\.


--
-- Data for Name: tenant_list; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.tenant_list (number, messages, attempts, failed_attempts, backlog, searched, id, expires_at) FROM stdin;
1	5	5	4	6	acme\n	acme	2026-12-31 08:00:00+00
2	13	0	0	0	_system\n	_system	2026-12-31 08:00:00+00
6	4	0	0	1	globex\nglobex\ng-1	globex	2026-12-31 08:00:00+00
\.


--
-- Data for Name: tenants; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.tenants (id, number, created_at, updated_at, version, endpoints, terms, name, metadata, folded_name, external_id) FROM stdin;
_system	2	2026-12-30 07:16:46.616794+00	2026-12-30 07:16:46.616794+00	0	0	{}		\N	\N	\N
acme	1	2026-12-30 07:16:46.616794+00	2026-12-30 07:16:46.616794+00	0	2	{}		\N	\N	\N
globex	6	2026-12-30 07:16:54.553723+00	2026-12-30 07:16:55.380351+00	49	1	{"limits": {"endpoints": 5}, "notices": true, "suspended": true, "suspended_at": "2026-12-30T07:16:55.379872744Z"}	Globex	{"plan":"large"}	globex\ng-1	g-1
\.


--
-- Data for Name: tokens; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.tokens (id, number, hash, tenant, scope, name, created_at, expires_at, role, payloads, last_used_at, subject) FROM stdin;
01a2c5cf-1c77-7487-b0ed-8472a5057deb	1	\\x0dd4b09ad7a570e02a7d38c211f5b386aab54da1d69106feb2a45f662e26b769	acme	read		2026-12-30 07:16:54.519285+00	\N	\N	f	\N	
01a2c5cf-1fec-74d1-ad58-0ee0bb90f7c2	2	\\x9af16f91876949040677b22268d22b855ae78a753884bf277f752650f095cd67	\N	\N	support	2026-12-30 07:16:55.404306+00	\N	read	f	\N	
\.


--
-- Data for Name: unranked_tenants; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.unranked_tenants (id) FROM stdin;
\.


--
-- Data for Name: unredacted_responses; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.unredacted_responses (only_row, through) FROM stdin;
t	0
\.


--
-- Data for Name: verdicts; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.verdicts (number, through, decided_at, cancels, endpoint_ids, causes, messages, task, progress, skipped, done, queued_at, named, hastened, woken, fan_out, undecided) FROM stdin;
2	3	2026-12-30 07:16:46.678353+00	f	{01a2c5ce-fd8b-74ac-91d7-0831efbce5d1}	{3}	{3}	\N	\N	\N	\N	\N	0	\N	{}	\N	\N
3	5	2026-12-30 07:16:52.560951+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{}	\N	\N
4	6	2026-12-30 07:16:52.593091+00	f	{01a2c5ce-fd8b-74ac-91d7-0831efbce5d1,01a2c5cf-1490-7aaa-a808-4bc667fd2976}	{6,6}	{6,6}	\N	\N	\N	\N	\N	0	\N	{}	\N	\N
5	15	2026-12-30 07:16:53.827902+00	f	{01a2c5ce-fd8b-74ac-91d7-0831efbce5d1,01a2c5cf-1490-7aaa-a808-4bc667fd2976}	{15,15}	{15,15}	\N	\N	\N	\N	\N	0	\N	{}	\N	\N
6	18	2026-12-30 07:16:53.835763+00	f	{01a2c5ce-fd8b-74ac-91d7-0831efbce5d1,01a2c5cf-1490-7aaa-a808-4bc667fd2976}	{18,18}	{18,18}	\N	\N	\N	\N	\N	0	\N	{}	\N	\N
7	19	2026-12-30 07:16:53.8469+00	f	{01a2c5ce-fd8b-74ac-91d7-0831efbce5d1}	{19}	{19}	\N	\N	\N	\N	\N	0	\N	{}	\N	\N
8	22	2026-12-30 07:16:54.113817+00	t	{01a2c5ce-fd8b-74ac-91d7-0831efbce5d1}	{19}	{19}	22	\N	\N	t	\N	0	\N	{}	\N	\N
9	27	2026-12-30 07:16:54.173212+00	f	{01a2c5cf-1490-7aaa-a808-4bc667fd2976}	{27}	{15}	27	19	0	t	2026-12-30 07:16:54.159179+00	0	\N	{01a2c5cf-1490-7aaa-a808-4bc667fd2976}	\N	\N
10	28	2026-12-30 07:16:54.204843+00	t	{01a2c5cf-1490-7aaa-a808-4bc667fd2976}	{27}	{15}	28	\N	\N	t	\N	0	\N	{}	\N	\N
11	29	2026-12-30 07:16:54.256309+00	f	{01a2c5cf-1490-7aaa-a808-4bc667fd2976}	{29}	{6}	29	18	0	t	2026-12-30 07:16:54.239376+00	1	[{"cause": 18, "message": 18, "attempts": 2, "endpoint_id": "01a2c5cf-1490-7aaa-a808-4bc667fd2976"}]	{01a2c5cf-1490-7aaa-a808-4bc667fd2976}	\N	\N
12	32	2026-12-30 07:16:54.290488+00	t	{}	{}	{}	32	\N	\N	t	\N	0	\N	{}	\N	\N
13	35	2026-12-30 07:16:54.473809+00	f	{}	{}	{}	35	0	0	t	2026-12-30 07:16:54.328354+00	0	\N	{}	\N	\N
14	41	2026-12-30 07:16:54.581411+00	f	{}	{}	{}	\N	\N	\N	\N	\N	0	\N	{}	\N	\N
15	42	2026-12-30 07:16:54.591634+00	f	{01a2c5cf-1ca7-780b-9e24-b91f31bffbbe}	{42}	{42}	\N	\N	\N	\N	\N	0	\N	{}	\N	\N
16	43	2026-12-30 07:16:54.632313+00	t	{01a2c5cf-1ca7-780b-9e24-b91f31bffbbe}	{42}	{42}	43	0	\N	t	\N	1	\N	{01a2c5cf-1ca7-780b-9e24-b91f31bffbbe}	\N	\N
17	44	2026-12-30 07:16:54.717004+00	f	{01a2c5cf-1ca7-780b-9e24-b91f31bffbbe}	{44}	{42}	44	42	0	t	2026-12-30 07:16:54.70902+00	0	\N	{01a2c5cf-1ca7-780b-9e24-b91f31bffbbe}	\N	\N
18	46	2026-12-30 07:16:54.738425+00	t	{}	{}	{}	46	45	\N	f	\N	1	\N	{}	\N	\N
19	46	2026-12-30 07:16:54.751057+00	f	{}	{}	{}	46	45	0	t	2026-12-30 07:16:54.735587+00	0	\N	{}	\N	\N
\.


--
-- Data for Name: versions; Type: TABLE DATA; Schema: hookline; Owner: -
--

COPY hookline.versions (started_at, version) FROM stdin;
2026-12-30 07:16:46.453357+00	devel
\.


--
-- Name: audit_number_seq; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.audit_number_seq', 24, true);


--
-- Name: held_records_number_seq; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.held_records_number_seq', 1, true);


--
-- Name: migrations_id_seq; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.migrations_id_seq', 27, true);


--
-- Name: positions; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.positions', 50, true);


--
-- Name: replay_jobs_number_seq; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.replay_jobs_number_seq', 1, false);


--
-- Name: sessions_number_seq; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.sessions_number_seq', 1, false);


--
-- Name: sources_number_seq; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.sources_number_seq', 2, true);


--
-- Name: tenants_number_seq; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.tenants_number_seq', 8, true);


--
-- Name: tokens_number_seq; Type: SEQUENCE SET; Schema: hookline; Owner: -
--

SELECT pg_catalog.setval('hookline.tokens_number_seq', 2, true);


--
-- Name: audit audit_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (number);


--
-- Name: backlog backlog_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.backlog
    ADD CONSTRAINT backlog_pkey PRIMARY KEY (message, endpoint_id, cause);


--
-- Name: backlog_samples backlog_samples_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.backlog_samples
    ADD CONSTRAINT backlog_samples_pkey PRIMARY KEY (tenant, endpoint_id, start);


--
-- Name: behind behind_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.behind
    ADD CONSTRAINT behind_pkey PRIMARY KEY (endpoint_id);


--
-- Name: behind behind_position_key; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.behind
    ADD CONSTRAINT behind_position_key UNIQUE ("position");


--
-- Name: claims claims_id_key; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.claims
    ADD CONSTRAINT claims_id_key UNIQUE (id);


--
-- Name: claims claims_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (tenant, key);


--
-- Name: deferrals deferrals_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.deferrals
    ADD CONSTRAINT deferrals_pkey PRIMARY KEY (tenant, "position", routed);


--
-- Name: deleted_tenants deleted_tenants_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.deleted_tenants
    ADD CONSTRAINT deleted_tenants_pkey PRIMARY KEY (tenant);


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
-- Name: event_types event_types_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.event_types
    ADD CONSTRAINT event_types_pkey PRIMARY KEY (name);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.events
    ADD CONSTRAINT events_pkey PRIMARY KEY ("position");


--
-- Name: failures failures_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.failures
    ADD CONSTRAINT failures_pkey PRIMARY KEY (node_id, work);


--
-- Name: filter_errors filter_errors_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.filter_errors
    ADD CONSTRAINT filter_errors_pkey PRIMARY KEY (endpoint_id, count);


--
-- Name: finished finished_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.finished
    ADD CONSTRAINT finished_pkey PRIMARY KEY (message, endpoint_id, cause);


--
-- Name: finishing finishing_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.finishing
    ADD CONSTRAINT finishing_pkey PRIMARY KEY (endpoint_id);


--
-- Name: held_records held_records_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.held_records
    ADD CONSTRAINT held_records_pkey PRIMARY KEY (number);


--
-- Name: held_records held_records_source_place_key; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.held_records
    ADD CONSTRAINT held_records_source_place_key UNIQUE (source, place);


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
-- Name: outboxes outboxes_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.outboxes
    ADD CONSTRAINT outboxes_pkey PRIMARY KEY (id);


--
-- Name: payloads payloads_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.payloads
    ADD CONSTRAINT payloads_pkey PRIMARY KEY (message_id);


--
-- Name: portal_links portal_links_hash_key; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.portal_links
    ADD CONSTRAINT portal_links_hash_key UNIQUE (hash);


--
-- Name: portal_links portal_links_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.portal_links
    ADD CONSTRAINT portal_links_pkey PRIMARY KEY (token_id);


--
-- Name: replay_jobs replay_jobs_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.replay_jobs
    ADD CONSTRAINT replay_jobs_pkey PRIMARY KEY (id);


--
-- Name: replays replays_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.replays
    ADD CONSTRAINT replays_pkey PRIMARY KEY ("position");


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
-- Name: schema_state schema_state_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.schema_state
    ADD CONSTRAINT schema_state_pkey PRIMARY KEY (only_row);


--
-- Name: sealed sealed_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.sealed
    ADD CONSTRAINT sealed_pkey PRIMARY KEY (id);


--
-- Name: sessions sessions_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (hash);


--
-- Name: setbacks setbacks_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.setbacks
    ADD CONSTRAINT setbacks_pkey PRIMARY KEY ("position");


--
-- Name: source_activity source_activity_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.source_activity
    ADD CONSTRAINT source_activity_pkey PRIMARY KEY (id);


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
-- Name: tenant_list tenant_list_number_key; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.tenant_list
    ADD CONSTRAINT tenant_list_number_key UNIQUE (number);


--
-- Name: tenant_list tenant_list_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.tenant_list
    ADD CONSTRAINT tenant_list_pkey PRIMARY KEY (id);


--
-- Name: tenants tenants_number_key; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.tenants
    ADD CONSTRAINT tenants_number_key UNIQUE (number);


--
-- Name: tenants tenants_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.tenants
    ADD CONSTRAINT tenants_pkey PRIMARY KEY (id);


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
-- Name: unredacted_responses unredacted_responses_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.unredacted_responses
    ADD CONSTRAINT unredacted_responses_pkey PRIMARY KEY (only_row);


--
-- Name: verdicts verdicts_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.verdicts
    ADD CONSTRAINT verdicts_pkey PRIMARY KEY (number);


--
-- Name: versions versions_pkey; Type: CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (started_at);


--
-- Name: audit_by_age; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX audit_by_age ON hookline.audit USING btree (occurred_at, number);


--
-- Name: audit_of_action; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX audit_of_action ON hookline.audit USING btree (action, occurred_at, number);


--
-- Name: audit_of_actor; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX audit_of_actor ON hookline.audit USING btree (actor, occurred_at, number);


--
-- Name: audit_of_deletions; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX audit_of_deletions ON hookline.audit USING btree (tenant, number) WHERE (action = 'tenant.deleted'::text);


--
-- Name: audit_of_object; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX audit_of_object ON hookline.audit USING btree (object, occurred_at, number);


--
-- Name: audit_of_subject; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX audit_of_subject ON hookline.audit USING btree (subject, occurred_at, number) WHERE (subject IS NOT NULL);


--
-- Name: audit_of_tenant; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX audit_of_tenant ON hookline.audit USING btree (tenant, occurred_at, number);


--
-- Name: audit_of_tokens; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX audit_of_tokens ON hookline.audit USING btree (tenant, scope, occurred_at) WHERE (scope IS NOT NULL);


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
-- Name: backlog_samples_by_age; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX backlog_samples_by_age ON hookline.backlog_samples USING btree (open, start);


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
-- Name: claims_by_expiry; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX claims_by_expiry ON hookline.claims USING btree (expires_at);


--
-- Name: claims_of_tokens; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX claims_of_tokens ON hookline.claims USING btree (tenant, expires_at) WHERE by_token;


--
-- Name: deferrals_waiting; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX deferrals_waiting ON hookline.deferrals USING btree ("position") WHERE (NOT routed);


--
-- Name: endpoints_by_age; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX endpoints_by_age ON hookline.endpoints USING btree (created);


--
-- Name: endpoints_by_external_id; Type: INDEX; Schema: hookline; Owner: -
--

CREATE UNIQUE INDEX endpoints_by_external_id ON hookline.endpoints USING btree (tenant, external_id) WHERE ((external_id IS NOT NULL) AND (status <> 'deleted'::text));


--
-- Name: endpoints_by_former_id; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX endpoints_by_former_id ON hookline.endpoints USING btree (((settings ->> 'former_id'::text))) WHERE ((settings ->> 'former_id'::text) IS NOT NULL);


--
-- Name: endpoints_by_tls_expiry; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX endpoints_by_tls_expiry ON hookline.endpoints USING btree (((settings #>> '{tls_expiry,at}'::text[])) COLLATE "C") WHERE ((settings ? 'tls_expiry'::text) AND ((settings #> '{tls_expiry,announced}'::text[]) IS NULL) AND (status <> 'deleted'::text));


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
-- Name: finished_by_status; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX finished_by_status ON hookline.finished USING btree (status, message, endpoint_id, cause) WHERE ((status <> 'succeeded'::hookline.delivery_status) AND (cause >= message));


--
-- Name: finished_in_order; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX finished_in_order ON hookline.finished USING btree (endpoint_id, cause, message);


--
-- Name: finished_unsuccessful; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX finished_unsuccessful ON hookline.finished USING btree (endpoint_id, status, cause, message) WHERE (status <> 'succeeded'::hookline.delivery_status);


--
-- Name: held_records_of_tenant; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX held_records_of_tenant ON hookline.held_records USING btree (tenant);


--
-- Name: held_records_parked; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX held_records_parked ON hookline.held_records USING btree (source, number) WHERE (reason IS NOT NULL);


--
-- Name: held_records_waiting; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX held_records_waiting ON hookline.held_records USING btree (source, tenant, number) WHERE (reason IS NULL);


--
-- Name: idempotency_keys_by_age; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX idempotency_keys_by_age ON hookline.idempotency_keys USING btree (accepted_at);


--
-- Name: keys_in_order; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX keys_in_order ON hookline.tokens USING btree (number) WHERE (role IS NOT NULL);


--
-- Name: replay_jobs_by_age; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX replay_jobs_by_age ON hookline.replay_jobs USING btree (created_at);


--
-- Name: replay_jobs_of_tenant; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX replay_jobs_of_tenant ON hookline.replay_jobs USING btree (tenant, number);


--
-- Name: replay_jobs_open; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX replay_jobs_open ON hookline.replay_jobs USING btree (tenant) WHERE open;


--
-- Name: replays_of_endpoint; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX replays_of_endpoint ON hookline.replays USING btree (endpoint_id, background, "position");


--
-- Name: replays_of_job; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX replays_of_job ON hookline.replays USING btree (job, "position") WHERE (job IS NOT NULL);


--
-- Name: retention_by_position; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX retention_by_position ON hookline.retention USING btree ("position");


--
-- Name: sealed_by_key; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX sealed_by_key ON hookline.sealed USING btree (SUBSTRING(bytes FROM 1 FOR 5));


--
-- Name: sealed_of_owner; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX sealed_of_owner ON hookline.sealed USING btree (owner);


--
-- Name: sessions_by_expiry; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX sessions_by_expiry ON hookline.sessions USING btree (expires_at);


--
-- Name: sessions_of_token; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX sessions_of_token ON hookline.sessions USING btree (token_id, number);


--
-- Name: snapshots_by_position; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX snapshots_by_position ON hookline.endpoint_snapshots USING btree (id, through);


--
-- Name: snapshots_of_deleted; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX snapshots_of_deleted ON hookline.endpoint_snapshots USING btree (id) WHERE ((settings ->> 'status'::text) = 'deleted'::text);


--
-- Name: sources_of_tenant; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX sources_of_tenant ON hookline.sources USING btree (tenant, number);


--
-- Name: sources_with_broker; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX sources_with_broker ON hookline.sources USING btree (number) WHERE (settings ? 'broker'::text);


--
-- Name: stats_of_tenants; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX stats_of_tenants ON hookline.stats USING btree (minutes, start) WHERE ((endpoint_id = '00000000-0000-0000-0000-000000000000'::uuid) AND (tenant <> ''::text));


--
-- Name: stats_of_types; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX stats_of_types ON hookline.stats USING btree (minutes, tenant, start) WHERE (endpoint_id >= 'ffff0000-0000-0000-0000-000000000000'::uuid);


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
-- Name: tenant_list_by_expiry; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX tenant_list_by_expiry ON hookline.tenant_list USING btree (expires_at) WHERE (expires_at IS NOT NULL);


--
-- Name: tenants_by_external_id; Type: INDEX; Schema: hookline; Owner: -
--

CREATE UNIQUE INDEX tenants_by_external_id ON hookline.tenants USING btree (external_id) WHERE (external_id IS NOT NULL);


--
-- Name: tokens_by_expiry; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX tokens_by_expiry ON hookline.tokens USING btree (expires_at) WHERE (expires_at IS NOT NULL);


--
-- Name: tokens_of_tenant; Type: INDEX; Schema: hookline; Owner: -
--

CREATE INDEX tokens_of_tenant ON hookline.tokens USING btree (tenant, number);


--
-- Name: audit fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.audit FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: backlog_samples fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.backlog_samples FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: behind fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.behind FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: birthplace fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.birthplace FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: carried_facts fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.carried_facts FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: claims fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.claims FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: deferrals fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.deferrals FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: deleted_tenants fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.deleted_tenants FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: endpoint_snapshots fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.endpoint_snapshots FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: endpoints fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.endpoints FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: event_types fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.event_types FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: events fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.events FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: failures fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.failures FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: filter_errors fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.filter_errors FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: finishing fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.finishing FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: held_records fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.held_records FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: leases fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.leases FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: log_head fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.log_head FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: nodes fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.nodes FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: outbox_rows fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.outbox_rows FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: outboxes fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.outboxes FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: portal_links fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.portal_links FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: replay_jobs fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.replay_jobs FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: replays fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.replays FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: retention fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.retention FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: schema_state fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.schema_state FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: sealed fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.sealed FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: sessions fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.sessions FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: setbacks fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.setbacks FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: source_activity fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.source_activity FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: sources fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.sources FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: stats fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.stats FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: stats_offset fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.stats_offset FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: tasks fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.tasks FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: tenant_list fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.tenant_list FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: tenants fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.tenants FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: tokens fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.tokens FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: unranked_tenants fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.unranked_tenants FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: unredacted_responses fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.unredacted_responses FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: verdicts fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.verdicts FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: versions fence; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER fence BEFORE INSERT OR DELETE OR UPDATE ON hookline.versions FOR EACH STATEMENT EXECUTE FUNCTION hookline.fence();


--
-- Name: tenants list_tenant; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER list_tenant AFTER INSERT OR UPDATE OF name, folded_name ON hookline.tenants FOR EACH ROW EXECUTE FUNCTION hookline.list_tenant();


--
-- Name: payloads note_stored_outbox_rows; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER note_stored_outbox_rows BEFORE DELETE OR TRUNCATE ON hookline.payloads FOR EACH STATEMENT EXECUTE FUNCTION hookline.note_stored_outbox_rows();


--
-- Name: events subtract_stats; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER subtract_stats AFTER DELETE ON hookline.events REFERENCING OLD TABLE AS deleted_events FOR EACH STATEMENT EXECUTE FUNCTION hookline.subtract_stats();


--
-- Name: backlog_samples unrank_tenant; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER unrank_tenant AFTER INSERT OR UPDATE OF pending ON hookline.backlog_samples FOR EACH ROW WHEN (((new.endpoint_id = '00000000-0000-0000-0000-000000000000'::uuid) AND (new.tenant <> ''::text))) EXECUTE FUNCTION hookline.unrank_tenant();


--
-- Name: stats unrank_tenant; Type: TRIGGER; Schema: hookline; Owner: -
--

CREATE TRIGGER unrank_tenant AFTER INSERT OR UPDATE ON hookline.stats FOR EACH ROW WHEN (((new.minutes = 60) AND (new.endpoint_id = '00000000-0000-0000-0000-000000000000'::uuid) AND (new.tenant <> ''::text) AND (new.start > (now() - '25:00:00'::interval)))) EXECUTE FUNCTION hookline.unrank_tenant();


--
-- Name: finishing finishing_node_id_fkey; Type: FK CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.finishing
    ADD CONSTRAINT finishing_node_id_fkey FOREIGN KEY (node_id) REFERENCES hookline.nodes(id) ON DELETE CASCADE;


--
-- Name: held_records held_records_source_fkey; Type: FK CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.held_records
    ADD CONSTRAINT held_records_source_fkey FOREIGN KEY (source) REFERENCES hookline.sources(id) ON DELETE CASCADE;


--
-- Name: leases leases_node_id_fkey; Type: FK CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.leases
    ADD CONSTRAINT leases_node_id_fkey FOREIGN KEY (node_id) REFERENCES hookline.nodes(id) ON DELETE SET NULL;


--
-- Name: portal_links portal_links_token_id_fkey; Type: FK CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.portal_links
    ADD CONSTRAINT portal_links_token_id_fkey FOREIGN KEY (token_id) REFERENCES hookline.tokens(id) ON DELETE CASCADE;


--
-- Name: sessions sessions_token_id_fkey; Type: FK CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.sessions
    ADD CONSTRAINT sessions_token_id_fkey FOREIGN KEY (token_id) REFERENCES hookline.tokens(id) ON DELETE CASCADE;


--
-- Name: source_activity source_activity_id_fkey; Type: FK CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.source_activity
    ADD CONSTRAINT source_activity_id_fkey FOREIGN KEY (id) REFERENCES hookline.sources(id) ON DELETE CASCADE;


--
-- Name: tenant_list tenant_list_id_fkey; Type: FK CONSTRAINT; Schema: hookline; Owner: -
--

ALTER TABLE ONLY hookline.tenant_list
    ADD CONSTRAINT tenant_list_id_fkey FOREIGN KEY (id) REFERENCES hookline.tenants(id) ON DELETE CASCADE;


--
-- PostgreSQL database dump complete
--


