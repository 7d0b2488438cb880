-- A part of one of an endpoint's two queues, from one snapshot: see engine.Load. The last row is a summary.
CREATE OR REPLACE FUNCTION hookline.load_window(
    p_endpoint uuid, p_ordering text, p_now timestamptz,
    p_cause bigint, p_message bigint, p_limit integer, p_skip_lanes bigint[],
    p_due_at timestamptz, p_due_cause bigint, p_due_message bigint, p_due_limit integer,
    p_lanes bigint[], p_lane_limit integer, p_newest_limit integer, p_ended jsonb, p_background boolean DEFAULT false)
RETURNS TABLE (part text, cause bigint, message bigint, message_id uuid, lane bigint, attempts integer,
               queued_at timestamptz, due_at timestamptz, previous_cause bigint, previous_message bigint,
               verdict bigint, barred boolean, undecided boolean, replay uuid, rate double precision, has_background boolean,
               earlier bigint[], spared smallint, planned timestamptz)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET enable_incremental_sort = off SET jit = off AS $$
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
