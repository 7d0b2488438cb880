-- One scope's statistics in steps, from one snapshot. All times are whole minutes. Empty steps are left out.
CREATE OR REPLACE FUNCTION hookline.read_stats(p_tenant text, p_endpoint uuid, p_since timestamptz, p_until timestamptz, p_step interval)
RETURNS SETOF hookline.stats
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_sort = off SET jit = off SET work_mem = '64MB'
SET max_parallel_workers_per_gather = 0 AS $$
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
END $$;
