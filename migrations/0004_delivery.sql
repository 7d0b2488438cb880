-- What the router and the endpoint actors read and write.
--
-- As in appending, only the index plan must be possible. Where two indexes
-- could serve, ORDER BY names the columns of the right one and sorting is off.

-- +goose Up

-- The events that the router needs from the next stretch of the log. There is always a row, for `through`.
-- +goose StatementBegin
CREATE FUNCTION hookline.read_page(p_after bigint, p_span integer)
RETURNS TABLE (through bigint, head bigint, server_started timestamptz, "position" bigint, occurred_at timestamptz, kind text, id uuid,
               tenant text, type text, lane bigint, traceparent text, endpoint_id uuid, settings jsonb)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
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
-- +goose StatementEnd

-- Refuses a verdict that does not follow the last one. Of two that both do, the primary key refuses one.
-- +goose StatementBegin
CREATE FUNCTION hookline.check_verdict(p_number bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true); -- nothing is sent that a crash could take back
    END IF;
    IF p_number <> (SELECT number + 1 FROM hookline.verdicts ORDER BY number DESC LIMIT 1) THEN
        RAISE 'verdict % does not follow the last one', p_number USING ERRCODE = 'serialization_failure';
    END IF;
END $$;
-- +goose StatementEnd

-- Creates the deliveries of a page, or of one step of a replay, and moves the offset.
-- +goose StatementBegin
CREATE FUNCTION hookline.create_deliveries(
    p_number bigint, p_through bigint,
    p_endpoints uuid[], p_causes bigint[], p_messages bigint[], p_message_ids uuid[], p_lanes bigint[], p_queued_at timestamptz[],
    p_woken uuid[], p_fan_out jsonb, p_filter_errors jsonb,
    p_task bigint, p_progress bigint, p_skipped integer, p_done boolean, p_hasten bigint[]) RETURNS void
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET lock_timeout = '5s' AS $$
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
-- +goose StatementEnd

-- One step of a task that cancels. Returns the endpoints that lost deliveries.
-- Locked rows are left for the next step: waiting for the appender could deadlock.
-- +goose StatementBegin
CREATE FUNCTION hookline.cancel_deliveries(p_number bigint, p_through bigint, p_task bigint, p_limit integer) RETURNS uuid[]
LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off SET lock_timeout = '5s' AS $$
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
-- +goose StatementEnd

-- What has happened since a node last looked, whichever node did it.
-- +goose StatementBegin
CREATE FUNCTION hookline.follow(p_verdict bigint, p_position bigint,
    OUT head bigint, OUT verdict bigint, OUT routed bigint,
    OUT woken_endpoints uuid[], OUT rewound_endpoints uuid[], OUT changed_endpoints uuid[], OUT erased_messages uuid[],
    OUT fan_outs jsonb)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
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
-- +goose StatementEnd

-- A part of one endpoint's backlog, from one snapshot: see engine.Load. The last row is a summary.
-- +goose StatementBegin
CREATE FUNCTION hookline.load_window(
    p_endpoint uuid, p_ordering text, p_now timestamptz,
    p_cause bigint, p_message bigint, p_limit integer, p_skip_lanes bigint[],
    p_due_at timestamptz, p_due_cause bigint, p_due_message bigint, p_due_limit integer,
    p_lanes bigint[], p_lane_limit integer, p_newest boolean)
RETURNS TABLE (part text, cause bigint, message bigint, message_id uuid, lane bigint, attempts integer,
               queued_at timestamptz, due_at timestamptz, previous_cause bigint, previous_message bigint,
               verdict bigint, barred boolean)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET enable_incremental_sort = off SET jit = off AS $$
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
-- +goose StatementEnd

-- Messages by position, in the order asked for, as far as the budget of bytes goes; always the first.
-- +goose StatementBegin
CREATE FUNCTION hookline.load_messages(p_positions bigint[], p_budget bigint)
RETURNS TABLE ("position" bigint, id uuid, tenant text, type text, "timestamp" timestamptz, accepted_at timestamptz,
               traceparent text, data bytea)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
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
-- +goose StatementEnd

-- An endpoint's circuit with its last success, which a healthy endpoint does not write to its row each time.
-- +goose StatementBegin
CREATE FUNCTION hookline.circuit_of(p_endpoint hookline.endpoints) RETURNS jsonb
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
BEGIN
    RETURN p_endpoint.circuit || jsonb_strip_nulls(jsonb_build_object('last_success', greatest(
        (p_endpoint.circuit ->> 'last_success')::timestamptz,
        (SELECT last_success FROM hookline.endpoint_snapshots WHERE id = p_endpoint.id),
        (SELECT CASE WHEN result = 'succeeded' THEN started_at + duration_us * interval '1 microsecond' END
         FROM hookline.events WHERE endpoint_id BETWEEN p_endpoint.id AND p_endpoint.id AND result IS NOT NULL
         ORDER BY endpoint_id DESC, position DESC LIMIT 1))));
END $$;
-- +goose StatementEnd

-- The next messages of a replay's range, or of those that it names, with what became of each at the endpoint.
-- A delivery that was pending at the position p_requested counts as pending, even if it has ended since.
-- It is planned at each call, for the tables' present size.
-- +goose StatementBegin
CREATE FUNCTION hookline.replay_candidates(
    p_tenant text, p_endpoint uuid, p_after bigint, p_before bigint, p_named bigint[], p_limit integer,
    p_requested bigint)
RETURNS TABLE ("position" bigint, occurred_at timestamptz, id uuid, type text, lane bigint,
               erased boolean, pending boolean, succeeded boolean, latest_failed boolean)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_custom_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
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
-- +goose StatementEnd
