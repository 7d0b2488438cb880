-- The changes in a stretch of the log, of one tenant or of all, with what routing needs to know of each.
CREATE OR REPLACE FUNCTION hookline.read_changes(p_tenant text, p_after bigint, p_through bigint) RETURNS jsonb
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
BEGIN
    RETURN (
        SELECT jsonb_agg(jsonb_build_object(
            'position', position, 'kind', kind, 'tenant', tenant, 'endpoint_id', endpoint_id, 'message_id', data -> 'message_id',
            'status', data #> '{settings,status}', 'event_types', data #> '{settings,event_types}', 'channels', data #> '{settings,channels}',
            'filter', data #> '{settings,filter}', 'terms', data -> 'terms', 'waiting', CASE WHEN data ? 'resumes' THEN ARRAY(
                SELECT id FROM hookline.endpoints e WHERE tenant = ANY (ARRAY[changes.tenant]) AND status = 'active'
                  AND (SELECT true FROM hookline.backlog WHERE endpoint_id = e.id ORDER BY cause, message LIMIT 1)
                ORDER BY tenant, created) END))
        FROM (SELECT position, kind, tenant, endpoint_id, data FROM hookline.events
              WHERE position > p_after AND position <= p_through AND kind > 'attempt.finished' ORDER BY position OFFSET 0) changes
        WHERE kind NOT IN ('breaker.opened', 'breaker.closed') AND (p_tenant IS NULL OR tenant = p_tenant));
END $$;
