-- Counts the backlog of each endpoint, each tenant and all but _system, and returns whether any has changed.
CREATE OR REPLACE FUNCTION hookline.sample_backlog(p_now timestamptz) RETURNS boolean
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off SET max_parallel_workers_per_gather = 0 SET work_mem = '64MB'
SET lock_timeout = '5s' AS $$
DECLARE
    this_minute timestamptz := date_bin('1 minute', p_now, 'epoch');
BEGIN
    PERFORM hookline.lock_samples();
    WITH counted AS MATERIALIZED (
        SELECT (SELECT tenant FROM hookline.endpoints WHERE id = endpoint_id) AS tenant, endpoint_id, count(*) AS pending
        FROM hookline.backlog GROUP BY endpoint_id
    ), changed AS (
        SELECT tenant, endpoint_id, coalesce(seen.pending, 0) AS pending, greatest(seen.pending, last.pending) AS peak, last.start, last.row_id
        FROM (SELECT * FROM counted
              UNION ALL SELECT tenant, '00000000-0000-0000-0000-000000000000', sum(pending)::bigint FROM counted GROUP BY tenant
              UNION ALL SELECT '', '00000000-0000-0000-0000-000000000000', coalesce(sum(pending), 0)::bigint FROM counted WHERE tenant <> '_system') seen
        FULL JOIN (SELECT ctid AS row_id, * FROM hookline.backlog_samples WHERE open) last USING (tenant, endpoint_id)
        WHERE seen.pending IS DISTINCT FROM last.pending AND tenant IS NOT NULL
    ), closed AS (
        UPDATE hookline.backlog_samples SET open = false WHERE ctid = ANY (ARRAY(SELECT row_id FROM changed WHERE start <> this_minute)))
    INSERT INTO hookline.backlog_samples AS s
    SELECT tenant, endpoint_id, this_minute, peak, pending, pending > 0 OR tenant = '' FROM changed
    ON CONFLICT (tenant, endpoint_id, start) DO UPDATE SET peak = greatest(s.peak, excluded.peak), pending = excluded.pending, open = excluded.open;
    RETURN FOUND;
END $$;
