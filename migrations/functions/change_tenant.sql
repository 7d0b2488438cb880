-- The part of apply_change that concerns the table of tenants. Returns why the change is refused, or null.
-- Nothing may refuse it after this.
CREATE OR REPLACE FUNCTION hookline.change_tenant(p_position bigint, p_at timestamptz, p_change jsonb) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    c_tenant text COLLATE "C" := p_change ->> 'tenant';
    c_other  text COLLATE "C" := p_change #>> '{profile,external_id}';
    present  hookline.tenants;
    taken    boolean;
BEGIN
    SELECT * INTO present FROM hookline.tenants WHERE id = c_tenant;
    IF present.id IS NULL AND p_change ->> 'kind' IN ('tenant.created', 'endpoint.created') THEN
        EXECUTE 'SELECT EXISTS (SELECT FROM hookline.tenants WHERE external_id = $1)' INTO taken USING c_tenant;
        IF taken THEN
            RETURN 'not_tenants_id';
        END IF;
    END IF;
    CASE p_change ->> 'kind'
    WHEN 'tenant.created', 'tenant.updated' THEN
        IF present.version IS DISTINCT FROM (CASE WHEN p_change ->> 'kind' = 'tenant.updated' THEN coalesce((p_change ->> 'version')::bigint, 0) END) THEN
            RETURN 'outdated';
        ELSIF c_other IS DISTINCT FROM present.external_id AND c_other IS NOT NULL THEN
            -- Planned each time: a plan that was made for an empty table would read all of it.
            EXECUTE 'SELECT EXISTS (SELECT FROM hookline.tenants WHERE (external_id = $2 OR id = $2) AND id <> $1)' INTO taken USING c_tenant, c_other;
            IF taken THEN
                RETURN 'tenant_external_id';
            END IF;
        END IF;
        PERFORM hookline.set_up_tenant(c_tenant, p_at);
        UPDATE hookline.tenants SET version = p_position, updated_at = p_at, terms = p_change #> '{data,terms}',
            name = p_change #>> '{profile,name}', folded_name = p_change #>> '{profile,folded_name}',
            metadata = (p_change #>> '{profile,metadata}')::json, external_id = c_other
        WHERE id = c_tenant;
    WHEN 'tenant.deleted' THEN
        IF EXISTS (SELECT FROM hookline.endpoints WHERE tenant = c_tenant AND status <> 'deleted') THEN
            RETURN 'outdated';
        END IF;
        DELETE FROM hookline.tenants WHERE id = c_tenant;
        DELETE FROM hookline.tokens WHERE tenant = c_tenant; -- those made while its endpoints were being deleted
        INSERT INTO hookline.deleted_tenants VALUES (c_tenant) ON CONFLICT DO NOTHING;
    WHEN 'endpoint.created' THEN
        -- Nodes honour a token for a moment after its tenant's deletion.
        IF p_change ? 'by_token' AND EXISTS (SELECT FROM hookline.deleted_tenants WHERE tenant = c_tenant) THEN
            RETURN 'tenant_deleted';
        ELSIF coalesce(present.endpoints, 0) >= (p_change ->> 'max_endpoints')::integer THEN
            RETURN 'endpoints';
        ELSIF present.id IS NULL THEN
            PERFORM hookline.set_up_tenant(c_tenant, p_at);
        END IF;
        UPDATE hookline.tenants SET endpoints = endpoints + 1 WHERE id = c_tenant;
    WHEN 'endpoint.deleted' THEN
        UPDATE hookline.tenants SET endpoints = endpoints - 1 WHERE id = c_tenant;
    END CASE;
    RETURN NULL;
END $$;
