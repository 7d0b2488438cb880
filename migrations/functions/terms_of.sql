-- A tenant's own status, limits and notices, or null if there is no such tenant.
CREATE OR REPLACE FUNCTION hookline.terms_of(p_tenant text) RETURNS jsonb
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    RETURN (SELECT terms FROM hookline.tenants WHERE id = p_tenant COLLATE "C");
END $$;
