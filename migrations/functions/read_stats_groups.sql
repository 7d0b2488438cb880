-- The statistics of a period for each tenant, or for each type of a tenant or of all: the p_limit that rank highest by p_sort.
-- p_names, unless empty, is a regular expression that their names must match.
CREATE OR REPLACE FUNCTION hookline.read_stats_groups(p_tenant text, p_by text, p_since timestamptz, p_until timestamptz, p_sort text, p_limit integer,
    p_names text)
RETURNS SETOF json
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET work_mem = '64MB'
SET max_parallel_workers_per_gather = 0 AS $$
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
END $$;
