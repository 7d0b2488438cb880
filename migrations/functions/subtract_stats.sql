CREATE OR REPLACE FUNCTION hookline.subtract_stats() RETURNS trigger
LANGUAGE plpgsql SET enable_sort = off SET enable_seqscan = off SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    v_through bigint;
    emptied   tid[];
BEGIN
    IF NOT EXISTS (SELECT FROM deleted_events WHERE kind <= 'attempt.finished') THEN
        RETURN NULL;
    END IF;
    -- With this lock, a step of the rollup has either counted these events already, or will not see them.
    SELECT through INTO v_through FROM hookline.stats_offset FOR UPDATE;
    EXECUTE format($query$
        WITH reduced AS (
            UPDATE hookline.stats s SET %s
            FROM (%s) d,
                 LATERAL (SELECT ctid FROM hookline.stats WHERE tenant = d.tenant AND endpoint_id = d.endpoint_id
                            AND minutes = d.minutes AND start = d.start LIMIT 1) found
            WHERE s.ctid = found.ctid RETURNING s.ctid, s.messages + s.attempts AS remaining)
        SELECT array_agg(ctid) FROM reduced WHERE remaining = 0$query$,
        hookline.stats_measures('%1$s = s.%1$s - d.%1$s'),
        hookline.stats_query('SELECT * FROM deleted_events WHERE position <= $1')) INTO emptied USING v_through;
    DELETE FROM hookline.stats WHERE ctid = ANY (emptied);
    RETURN NULL;
END $$;
