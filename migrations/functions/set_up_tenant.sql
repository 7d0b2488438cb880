-- Gives a tenant its row if it has none, even after its deletion. Returns its name, and null for null.
CREATE OR REPLACE FUNCTION hookline.set_up_tenant(p_tenant text, p_at timestamptz) RETURNS text
LANGUAGE plpgsql STRICT SET enable_seqscan = off SET jit = off AS $$
BEGIN
    -- In this order: the insert waits for a deletion that is under way, whose mark can then be seen.
    INSERT INTO hookline.tenants (id, created_at, updated_at) VALUES (p_tenant, p_at, p_at) ON CONFLICT (id) DO NOTHING;
    DELETE FROM hookline.deleted_tenants WHERE tenant = p_tenant COLLATE "C";
    RETURN p_tenant;
END $$;
