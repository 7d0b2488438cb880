-- A part of one endpoint's backlog, from one snapshot: see engine.Load. The last row is a summary.
CREATE OR REPLACE FUNCTION hookline.load_window(
    p_endpoint uuid, p_ordering text, p_now timestamptz,
    p_cause bigint, p_message bigint, p_limit integer, p_skip_lanes bigint[],
    p_due_at timestamptz, p_due_cause bigint, p_due_message bigint, p_due_limit integer,
    p_lanes bigint[], p_lane_limit integer, p_newest_limit integer, p_ended jsonb)
RETURNS TABLE (part text, cause bigint, message bigint, message_id uuid, lane bigint, attempts integer,
               queued_at timestamptz, due_at timestamptz, previous_cause bigint, previous_message bigint,
               verdict bigint, barred boolean, undecided boolean)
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
    -- A catch-up bars everything while it puts failed deliveries back ahead of the others.
    IF barrier IS NOT NULL THEN
        IF (SELECT true FROM hookline.tasks t WHERE endpoint_id = p_endpoint AND NOT done AND progress = 0
              AND (SELECT data ? 'reopen_after' FROM hookline.events WHERE position = t.position) ORDER BY position LIMIT 1) THEN
            last_cause := 0;
        END IF;
    END IF;
    IF cardinality(p_skip_lanes) > 0 THEN
        blocked := ARRAY(
            SELECT s.lane FROM unnest(p_skip_lanes) AS s (lane),
                 LATERAL (SELECT cause, message FROM hookline.lane_after(p_endpoint, s.lane, p_ended) LIMIT 1) head
            WHERE (head.cause, head.message) <= (p_cause, p_message));
    END IF;
    RETURN QUERY
        SELECT d.part, d.cause, d.message, d.message_id, d.lane, cardinality(d.attempts), d.queued_at,
               nullif(d.due_at, '-infinity'), previous.cause, previous.message, NULL::bigint, NULL::boolean,
               d.undecided AND d.attempts = '{}'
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
        WHERE d.cause <= last_cause OR (d.part = 'due' AND last_cause > 0);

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
