-- Passes over the next events that are older than p_age at p_now, and returns whether there
-- may be more. It stops at an event that is not routed, and at an unfinished task.
CREATE OR REPLACE FUNCTION hookline.sweep_events(p_now timestamptz, p_age interval, p_budget integer) RETURNS boolean
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    routed     bigint := hookline.routed_through();
    v_after    bigint := (SELECT position FROM hookline.swept());
    event      record;
    positions  bigint[] := '{}';
    times      timestamptz[] := '{}';
    candidates bigint[] := '{}';
    v_through  bigint;
    dealt      integer;
BEGIN
    FOR event IN
        SELECT position, kind, occurred_at, message, result FROM hookline.events WHERE position > v_after ORDER BY position LIMIT p_budget
    LOOP
        -- One that is still dated ahead is as old as the setback after it.
        IF event.occurred_at > greatest(p_now, now()) THEN
            event.occurred_at := coalesce((SELECT set_to FROM hookline.setbacks WHERE position > event.position ORDER BY position LIMIT 1), 'infinity');
        END IF;
        EXIT WHEN event.occurred_at >= p_now - p_age OR event.position > routed;
        IF event.kind > 'attempt.finished' THEN
            EXIT WHEN (SELECT NOT done FROM hookline.tasks WHERE position = event.position);
        END IF;
        positions := positions || event.position;
        times := times || event.occurred_at;
        candidates := candidates || CASE WHEN event.kind = 'message.published' THEN event.position
                                         WHEN event.result <> 'pending' AND event.message <= v_after THEN event.message END;
    END LOOP;
    IF cardinality(positions) = 0 THEN
        RETURN false;
    ELSIF (hookline.begin_removal()).position <> v_after THEN
        RETURN true; -- another process took this stretch
    END IF;

    dealt := hookline.remove_messages(candidates, v_after, p_budget);
    v_through := positions[dealt];
    -- A plain success changes nothing, and is remembered only if it is the last that was heard of its endpoint.
    PERFORM hookline.snapshot_endpoints(ARRAY(
        SELECT endpoint_id FROM hookline.events e WHERE position > v_after AND position <= v_through GROUP BY endpoint_id
        HAVING endpoint_id IS NOT NULL AND (bool_or(data IS NOT NULL) OR (
            SELECT true FROM hookline.events WHERE endpoint_id BETWEEN e.endpoint_id AND e.endpoint_id AND position > v_through
              AND result IS NOT NULL ORDER BY endpoint_id, position LIMIT 1) IS NULL)), v_through);
    PERFORM hookline.forget_replays(ARRAY(SELECT position FROM hookline.replays WHERE position > v_after AND position <= v_through));
    DELETE FROM hookline.replay_jobs WHERE created_at < times[dealt] AND NOT open;
    DELETE FROM hookline.tasks WHERE position > v_after AND position <= v_through;
    DELETE FROM hookline.behind WHERE position > v_after AND position <= v_through;
    DELETE FROM hookline.events e WHERE position > v_after AND position <= v_through AND kind <> 'message.published'
        AND (SELECT true FROM hookline.events WHERE position = e.message) IS NULL;
    DELETE FROM hookline.setbacks WHERE position <= v_through;
    UPDATE hookline.retention SET position = v_through, occurred_at = times[dealt];
    RETURN dealt < cardinality(positions) OR dealt = p_budget;
END $$;
