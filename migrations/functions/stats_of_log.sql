CREATE OR REPLACE FUNCTION hookline.stats_of_log(p_after bigint, p_through bigint) RETURNS SETOF hookline.stats
LANGUAGE plpgsql STABLE SET enable_sort = off SET jit = off SET work_mem = '64MB' SET max_parallel_workers_per_gather = 0
SET enable_seqscan = off AS $$
BEGIN
    RETURN QUERY EXECUTE hookline.stats_query('SELECT * FROM hookline.events WHERE position > $1 AND position <= $2')
    USING p_after, p_through;
END $$;
