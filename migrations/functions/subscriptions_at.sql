-- For each of some rising positions, the endpoint's subscription there, or null if its settings
-- have not changed since the position before. Null from the start: it did not exist, or retention has forgotten.
CREATE OR REPLACE FUNCTION hookline.subscriptions_at(p_endpoint uuid, p_positions bigint[]) RETURNS SETOF jsonb
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
DECLARE
    oldest     hookline.endpoint_snapshots;
    v_after    bigint := 0;
    v_position bigint;
    v_settings jsonb;
BEGIN
    SELECT * INTO oldest FROM hookline.endpoint_snapshots WHERE id = p_endpoint;
    FOREACH v_position IN ARRAY p_positions LOOP
        SELECT data -> 'settings' INTO v_settings FROM hookline.events
        WHERE kind > 'attempt.finished' AND endpoint_id = ANY (ARRAY[p_endpoint]) AND data ? 'settings'
          AND position > v_after AND position < v_position
        ORDER BY endpoint_id DESC, position DESC LIMIT 1;
        IF NOT FOUND AND oldest.version BETWEEN v_after AND v_position THEN
            v_settings := oldest.settings;
        END IF;
        RETURN NEXT CASE WHEN v_settings IS NOT NULL THEN
            jsonb_build_object('event_types', v_settings -> 'event_types', 'channels', v_settings -> 'channels', 'filter', v_settings -> 'filter') END;
        v_after := v_position;
    END LOOP;
END $$;
