-- The share of an endpoint's attempts that failed since the last hour began: from its statistics, and the newest
-- of the attempts that those lack. Postgres inlines it, and the caller turns sorting off.
CREATE OR REPLACE FUNCTION hookline.failure_rate(p_tenant text, p_endpoint uuid, p_now timestamptz) RETURNS TABLE (rate float8)
LANGUAGE sql STABLE AS $$
    SELECT (1 - sum(succeeded) / nullif(sum(attempts), 0))::float8 FROM (
        SELECT attempts, succeeded FROM hookline.stats
        WHERE tenant = p_tenant COLLATE "C" AND endpoint_id = p_endpoint AND minutes = 60 AND start >= date_bin('1 hour', p_now - interval '1 hour', 'epoch')
        UNION ALL
        (SELECT (result IS NOT NULL)::integer, (result = 'succeeded')::integer FROM hookline.events
         WHERE endpoint_id BETWEEN p_endpoint AND p_endpoint AND position > (SELECT through FROM hookline.stats_offset)
         ORDER BY endpoint_id DESC, position DESC LIMIT 1000)) counts
$$;
