-- One scope's counts of the backlog: the highest and the last of each step that has any.
-- A row for the step before p_since has the count with which the period began, if counting had begun by then.
CREATE OR REPLACE FUNCTION hookline.read_backlog(p_tenant text, p_endpoint uuid, p_since timestamptz, p_until timestamptz, p_step interval)
RETURNS TABLE (step timestamptz, peak bigint, pending bigint)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
#variable_conflict use_column
DECLARE
    counted_since timestamptz := (SELECT min(start) FROM hookline.backlog_samples
                                  WHERE tenant = '' AND endpoint_id = '00000000-0000-0000-0000-000000000000');
BEGIN
    IF counted_since IS NULL OR counted_since >= p_until
       OR EXISTS (SELECT FROM hookline.tasks WHERE position = (SELECT hookline.tenant_floor(p_tenant)) AND NOT done) THEN
        RETURN;
    END IF;
    RETURN QUERY
        SELECT date_bin(p_step, greatest(start, p_since - p_step), p_since), max(peak), (max(ARRAY[date_part('epoch', start)::bigint, pending]))[2]
        FROM (SELECT start, peak, pending FROM hookline.backlog_samples
              WHERE tenant = p_tenant COLLATE "C" AND endpoint_id = p_endpoint AND start >= p_since AND start < p_until
              UNION ALL
              (SELECT start, peak, pending FROM hookline.backlog_samples
               WHERE tenant = p_tenant COLLATE "C" AND endpoint_id = p_endpoint AND start < p_since ORDER BY start DESC LIMIT 1)
              UNION ALL
              SELECT counted_since, 0, 0 WHERE NOT EXISTS (
                  SELECT FROM hookline.backlog_samples WHERE tenant = p_tenant COLLATE "C" AND endpoint_id = p_endpoint AND start <= counted_since)) samples
        GROUP BY 1 ORDER BY 1;
END $$;
