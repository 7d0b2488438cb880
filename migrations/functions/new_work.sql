-- The deferred messages and open tasks after a position: each tenant's first message, and the tasks in order.
-- The last row has no tenant, and the head as its position.
CREATE OR REPLACE FUNCTION hookline.new_work(p_after bigint)
RETURNS TABLE (tenant text, "position" bigint, kind text, endpoint_id uuid, background boolean)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
BEGIN
    RETURN QUERY SELECT d.tenant COLLATE "default", d.position, 'message.published', NULL::uuid, false FROM hookline.deferrals d
                 WHERE NOT d.routed AND d.position > p_after ORDER BY d.position;
    RETURN QUERY SELECT (SELECT e.tenant COLLATE "default" FROM hookline.events e WHERE e.position = t.position), t.position, t.kind::text, t.endpoint_id,
                        coalesce((SELECT r.background FROM hookline.replays r WHERE r.position = t.position), false)
                 FROM hookline.tasks t WHERE t.position > p_after AND NOT t.done ORDER BY t.position;
    RETURN QUERY SELECT '', hookline.head(), '', NULL::uuid, false;
END $$;
