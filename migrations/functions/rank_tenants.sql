-- Renews the figures in tenant_list of some tenants for which they have changed or expired, and returns whether there may be more.
-- An append that renames or deletes one of them waits for it, so it is short and itself waits for no row.
CREATE OR REPLACE FUNCTION hookline.rank_tenants(p_now timestamptz, p_budget integer) RETURNS boolean
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    noted   text[];
    expired text[] := ARRAY(SELECT id FROM hookline.tenant_list WHERE expires_at <= p_now ORDER BY expires_at LIMIT p_budget);
    held    text[];
BEGIN
    WITH taken AS (
        DELETE FROM hookline.unranked_tenants
        WHERE ctid = ANY (ARRAY(SELECT ctid FROM hookline.unranked_tenants LIMIT p_budget FOR UPDATE SKIP LOCKED)) RETURNING id)
    SELECT coalesce(array_agg(id), '{}') INTO noted FROM taken;
    held := ARRAY(SELECT id FROM hookline.tenant_list WHERE id = ANY (noted || expired) FOR UPDATE SKIP LOCKED);
    INSERT INTO hookline.unranked_tenants SELECT id FROM hookline.tenant_list WHERE id = ANY (noted) AND id <> ALL (held);

    UPDATE hookline.tenant_list t SET (messages, attempts, failed_attempts, expires_at) = (
        SELECT coalesce(sum(messages), 0), coalesce(sum(attempts), 0), coalesce(sum(attempts - succeeded), 0), min(start) + interval '25 hours'
        FROM (SELECT * FROM hookline.stats WHERE tenant = ANY (ARRAY[t.id]) AND endpoint_id = '00000000-0000-0000-0000-000000000000'
                AND minutes = 60 AND start > p_now - interval '25 hours' ORDER BY tenant, start) hours
    ), backlog = coalesce((
        SELECT pending FROM hookline.backlog_samples WHERE tenant = t.id AND endpoint_id = '00000000-0000-0000-0000-000000000000'
        ORDER BY start DESC LIMIT 1), 0)
    WHERE id = ANY (held);
    RETURN cardinality(held) > 0 AND p_budget IN (cardinality(noted), cardinality(expired));
END $$;
