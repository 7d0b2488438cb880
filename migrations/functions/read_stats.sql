-- One scope's statistics in steps, from one snapshot. All times are whole minutes. Empty steps are left out.
CREATE OR REPLACE FUNCTION hookline.read_stats(p_tenant text, p_endpoint uuid, p_since timestamptz, p_until timestamptz, p_step interval)
RETURNS TABLE (start timestamptz, messages bigint, attempts bigint, succeeded bigint, failed_deliveries bigint, latency text, duration text)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_sort = off SET jit = off SET work_mem = '64MB'
SET max_parallel_workers_per_gather = 0 AS $$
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
              SELECT * FROM (%s) tail WHERE minutes = 1 AND start >= $3 AND start < $4) s
        WHERE tenant = $1 AND endpoint_id = $2 GROUP BY 1$query$, hookline.stats_query(tail))
    USING p_tenant COLLATE "C", p_endpoint, p_since, p_until, p_step, hours_until, tail_first, tail_last, tenant_floor, purging;
END $$;
