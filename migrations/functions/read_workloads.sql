-- One row for each endpoint, in order: see engine.Workload. Only the counts of what is pending and of what has just arrived cost by the backlog.
CREATE OR REPLACE FUNCTION hookline.read_workloads(p_now timestamptz, p_ids uuid[], p_window interval, p_slice interval)
RETURNS TABLE (pending bigint, oldest_pending timestamptz, oldest_untried timestamptz, ready bigint, lanes bigint, paced boolean,
               retrying boolean, arrivals bigint, recent_since timestamptz, attempts bigint, ended bigint, succeeded bigint, took interval,
               behind_since timestamptz, failure_rate float8, filter_errors bigint, lost bigint, stuck_since timestamptz)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET enable_incremental_sort = off SET jit = off AS $$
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
