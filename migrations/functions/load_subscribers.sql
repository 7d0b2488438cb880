-- Up to p_limit of each tenant's endpoints that collect deliveries, as of the head. The last row has only the head and the server.
CREATE OR REPLACE FUNCTION hookline.load_subscribers(p_tenants text[], p_limit integer)
RETURNS TABLE (head bigint, server timestamptz, tenant text, id uuid, event_types jsonb, channels jsonb, filter text)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
        SELECT NULL::bigint, NULL::timestamptz, wanted, e.id, e.settings -> 'event_types', e.settings -> 'channels', e.settings ->> 'filter'
        FROM unnest(p_tenants) AS wanted,
             LATERAL (SELECT id, settings FROM hookline.endpoints WHERE tenant BETWEEN wanted AND wanted AND status IN ('active', 'paused')
                      ORDER BY tenant, created LIMIT p_limit) e
        UNION ALL
        SELECT hookline.head(), pg_postmaster_start_time(), NULL, NULL, NULL, NULL, NULL;
END $$;
