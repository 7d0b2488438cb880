-- The text of a query for the messages and attempts of all tenants, of one, or of an endpoint, between two positions.
CREATE OR REPLACE FUNCTION hookline.events_of(p_tenant text, p_endpoint uuid, p_first bigint, p_last bigint) RETURNS text
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    RETURN format(CASE
        WHEN p_tenant = '' THEN 'SELECT * FROM hookline.events WHERE position BETWEEN %3$s AND %4$s'
        WHEN p_endpoint <> '00000000-0000-0000-0000-000000000000' THEN
            'SELECT * FROM hookline.events WHERE endpoint_id = %2$L AND position BETWEEN %3$s AND %4$s'
        -- With more endpoints than events, it is less work to look up the endpoint of each event.
        WHEN EXISTS (SELECT FROM hookline.endpoints WHERE tenant = p_tenant COLLATE "C" OFFSET greatest(0, p_last - p_first)) THEN $query$
            SELECT * FROM hookline.events e WHERE position BETWEEN %3$s AND %4$s
              AND coalesce(tenant, (SELECT tenant FROM hookline.endpoints WHERE id = e.endpoint_id AND created > %5$s)) = %1$L$query$
        ELSE $query$
            SELECT * FROM hookline.events WHERE kind = 'message.published' AND tenant = %1$L AND position BETWEEN %3$s AND %4$s
            UNION ALL
            SELECT a.* FROM hookline.endpoints p,
                 LATERAL (SELECT * FROM hookline.events WHERE endpoint_id = p.id AND position BETWEEN %3$s AND %4$s
                          ORDER BY endpoint_id, position OFFSET 0) a
            WHERE p.tenant = %1$L AND p.created > %5$s$query$ END,
        p_tenant, p_endpoint, p_first, p_last, hookline.tenant_floor(p_tenant));
END $$;
