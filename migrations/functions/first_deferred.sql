-- The position from which a tenant's messages wait for the router; no row if none does. Postgres inlines it.
CREATE OR REPLACE FUNCTION hookline.first_deferred(p_tenant text) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT position FROM (SELECT position, routed FROM hookline.deferrals WHERE tenant = p_tenant
                          ORDER BY position DESC, routed DESC LIMIT 1) newest
    WHERE NOT routed
$$;
