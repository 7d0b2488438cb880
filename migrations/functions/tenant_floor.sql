-- The position of a tenant's last deletion, or 0. What lies below it is on its way out, and must not show.
CREATE OR REPLACE FUNCTION hookline.tenant_floor(p_tenant text) RETURNS bigint
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    RETURN coalesce((SELECT position FROM hookline.events WHERE kind = 'tenant.deleted' AND tenant = p_tenant COLLATE "C"
                     ORDER BY position DESC LIMIT 1), 0);
END $$;
