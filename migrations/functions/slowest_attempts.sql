-- The successes of a period, without replays, in which a part of the latency, or the 'total', was longest.
-- Of a busy period only the minutes with the highest histograms are read, and what the rollup has not reached.
CREATE OR REPLACE FUNCTION hookline.slowest_attempts(p_tenant text, p_endpoint uuid, p_since timestamptz, p_until timestamptz, p_part text, p_limit integer)
RETURNS TABLE (endpoint_id uuid, cause bigint, message bigint)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET max_parallel_workers_per_gather = 0 AS $$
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
END $$;
