-- The types that were published since the hour of p_since and that the catalogue lacks, the most frequent first.
CREATE OR REPLACE FUNCTION hookline.missing_event_types(p_since timestamptz, p_limit integer)
RETURNS TABLE (name text, messages bigint)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET max_parallel_workers_per_gather = 0 AS $$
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
END $$;
