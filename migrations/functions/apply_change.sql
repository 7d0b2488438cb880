-- Appends one change and applies it to the projections. Returns why it was refused, or null.
CREATE OR REPLACE FUNCTION hookline.apply_change(p_position bigint, p_at timestamptz, p_change jsonb) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    c_id       uuid := p_change ->> 'id';
    c_kind     hookline.event_kind := p_change ->> 'kind';
    c_tenant   text := p_change ->> 'tenant';
    c_endpoint uuid := p_change ->> 'endpoint_id';
    c_data     jsonb := coalesce(p_change -> 'data', '{}');
    c_external text := c_data #>> '{settings,external_id}';
    present    hookline.endpoints;
    taken      boolean;
    reason     text;
BEGIN
    IF EXISTS (SELECT FROM hookline.events WHERE id = c_id AND kind > 'attempt.finished') THEN
        RETURN 'repeat';
    END IF;
    IF c_endpoint IS NOT NULL AND c_kind <> 'endpoint.created' THEN
        SELECT * INTO present FROM hookline.endpoints WHERE id = c_endpoint;
        IF NOT FOUND OR present.status = 'deleted' THEN
            RETURN 'missing';
        ELSIF present.version <> (p_change ->> 'version')::bigint OR present.resumed <> (p_change ->> 'resumed')::bigint THEN
            RETURN 'outdated';
        END IF;
    END IF;

    IF c_external IS NOT NULL AND c_external IS DISTINCT FROM present.external_id THEN
        -- Planned each time: on an empty table the tenant's index looks as good as the right one.
        EXECUTE 'SELECT EXISTS (SELECT FROM hookline.endpoints WHERE tenant = $1 AND external_id = $2 AND status <> ''deleted'')'
        INTO taken USING c_tenant, c_external;
        IF taken THEN
            RETURN 'external_id';
        END IF;
    END IF;
    IF c_kind = 'endpoint.created' AND c_data -> 'settings' ? 'former_id' THEN
        EXECUTE 'SELECT EXISTS (SELECT FROM hookline.endpoints WHERE tenant = $1 AND settings ->> ''former_id'' = $2 AND status <> ''deleted'')'
        INTO taken USING c_tenant, c_data #>> '{settings,former_id}';
        IF taken THEN
            RETURN 'former_id';
        END IF;
    END IF;
    IF c_kind = 'tenant.deleted' AND EXISTS (SELECT FROM hookline.deleted_tenants WHERE tenant = c_tenant COLLATE "C") THEN
        p_change := p_change - 'audit'; -- it was deleted before
    END IF;
    IF c_kind IN ('tenant.created', 'tenant.updated', 'tenant.deleted', 'endpoint.created', 'endpoint.deleted') THEN
        reason := hookline.change_tenant(p_position, p_at, p_change);
        IF reason IS NOT NULL THEN
            RETURN reason;
        END IF;
    END IF;

    IF c_kind = 'endpoint.behind' THEN
        INSERT INTO hookline.behind VALUES (c_endpoint, p_position, p_at) ON CONFLICT DO NOTHING;
        IF NOT FOUND THEN
            RETURN 'outdated';
        END IF;
    ELSIF c_kind IN ('endpoint.caught_up', 'endpoint.deleted') THEN
        DELETE FROM hookline.behind WHERE endpoint_id = c_endpoint;
        IF NOT FOUND AND c_kind = 'endpoint.caught_up' THEN
            RETURN 'outdated';
        END IF;
    END IF;

    IF c_data ? 'settings' THEN
        IF p_change ? 'sealed' THEN
            INSERT INTO hookline.sealed VALUES (c_id, c_endpoint, decode(p_change ->> 'sealed', 'base64'));
            present.details := c_id;
        END IF;
        c_data := c_data || jsonb_build_object('details', present.details);
        INSERT INTO hookline.endpoints AS e (id, created, version, resumed, created_at, updated_at, details, tenant, settings)
        VALUES (c_endpoint, p_position, p_position, p_position, p_at, p_at, present.details, c_tenant, c_data -> 'settings')
        ON CONFLICT (id) DO UPDATE SET
            version = p_position, updated_at = p_at, details = excluded.details, settings = excluded.settings,
            resumed = CASE WHEN c_data ? 'circuit' THEN p_position ELSE e.resumed END;
    END IF;

    IF c_kind = 'message.erased' THEN
        PERFORM hookline.erase_message(c_tenant, (c_data ->> 'message_id')::uuid, (c_data ->> 'message')::bigint);
    END IF;
    IF c_kind = 'replay.requested' THEN
        INSERT INTO hookline.replays VALUES (p_position, c_endpoint, c_id, c_data -> 'replay' ? 'background',
                                             (c_data #>> '{replay,rate}')::double precision, (c_data #>> '{replay,job}')::uuid);
    END IF;
    INSERT INTO hookline.tasks (position, kind, endpoint_id, first_cause, last_cause, message)
    SELECT p_position, c_kind, c_endpoint, * FROM hookline.task_of(p_position, c_kind, c_data);

    INSERT INTO hookline.events (position, occurred_at, id, kind, endpoint_id, tenant, data)
    VALUES (p_position, p_at, c_id, c_kind, c_endpoint, c_tenant, c_data);
    PERFORM hookline.audit(p_change -> 'audit');
    RETURN NULL;
END $$;
