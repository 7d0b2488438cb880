-- The next messages of a replay's range, or of those that it names, with what became of each at the endpoint.
-- A delivery that has had an attempt from the position p_requested on counts as pending, even if it has ended.
-- It is planned at each call, for the tables' present size.
CREATE OR REPLACE FUNCTION hookline.replay_candidates(
    p_tenant text, p_endpoint uuid, p_after bigint, p_before bigint, p_named bigint[], p_limit integer,
    p_requested bigint, p_until timestamptz)
RETURNS TABLE ("position" bigint, occurred_at timestamptz, id uuid, type text, channels text[], lane bigint,
               erased boolean, pending boolean, succeeded boolean, latest_failed boolean)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_custom_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET enable_incremental_sort = off SET jit = off AS $$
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
