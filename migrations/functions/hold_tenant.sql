-- Waits for a deletion of the tenant that is under way, and keeps any other waiting until the commit.
-- Returns whether the tenant is not deleted, or may be set up again.
CREATE OR REPLACE FUNCTION hookline.hold_tenant(p_tenant text, p_revive boolean) RETURNS boolean
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    PERFORM FROM hookline.tenants WHERE id = p_tenant COLLATE "C" FOR KEY SHARE;
    RETURN p_revive OR NOT EXISTS (SELECT FROM hookline.deleted_tenants WHERE tenant = p_tenant COLLATE "C");
END $$;
