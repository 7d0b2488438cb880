-- A tenant's next deferred messages; no row if there is none. The last row has the changes among them instead.
-- Those begin after `since`: that is p_known, up to which the caller knows the tenant's endpoints, if the log still
-- reaches back there, and else just before the first message.
CREATE OR REPLACE FUNCTION hookline.read_deferred(p_tenant text, p_known bigint, p_limit integer)
RETURNS TABLE ("position" bigint, occurred_at timestamptz, id uuid, type text, channels text[], lane bigint, traceparent text,
               since bigint, changes jsonb)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
DECLARE
    v_first bigint := (SELECT * FROM hookline.first_deferred(p_tenant));
    v_last  bigint;
BEGIN
    IF v_first IS NULL THEN
        RETURN;
    END IF;
    FOR "position", occurred_at, id, type, channels, lane, traceparent IN
        SELECT e.position, e.occurred_at, e.id, e.type, e.channels, e.lane, e.traceparent FROM hookline.events e
        WHERE e.kind = 'message.published' AND e.tenant <= p_tenant COLLATE "C" AND (e.tenant, e.position) >= (p_tenant COLLATE "C", v_first)
        ORDER BY e.tenant, e.position LIMIT p_limit
    LOOP
        v_last := "position";
        RETURN NEXT;
    END LOOP;
    since := CASE WHEN p_known BETWEEN (SELECT r.position FROM hookline.swept() r) AND v_first
                  THEN p_known ELSE v_first - 1 END;
    changes := hookline.read_changes(p_tenant, since, v_last);
    RETURN NEXT;
END $$;
