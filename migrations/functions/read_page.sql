-- The events that the router needs from the next stretch of the log. There is always a row, for `through`.
CREATE OR REPLACE FUNCTION hookline.read_page(p_after bigint, p_span integer)
RETURNS TABLE (through bigint, head bigint, server_started timestamptz, "position" bigint, occurred_at timestamptz, kind text, id uuid,
               tenant text, type text, lane bigint, traceparent text, endpoint_id uuid, settings jsonb)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
BEGIN
    head := greatest(p_after, (SELECT e.position FROM hookline.events e ORDER BY e.position DESC LIMIT 1));
    through := least(head, p_after + p_span);
    server_started := pg_postmaster_start_time();
    RETURN QUERY
        SELECT through, head, server_started, e.position, e.occurred_at, e.kind::text, e.id,
               e.tenant COLLATE "default", e.type COLLATE "default", e.lane, e.traceparent, e.endpoint_id, e.data -> 'settings'
        FROM hookline.events e
        WHERE e.position > p_after AND e.position <= through AND e.kind <> 'attempt.finished'
        ORDER BY e.position;
    IF NOT FOUND THEN
        RETURN NEXT;
    END IF;
END $$;
