-- One endpoint as of a position; no row if it did not exist. last_success is only the snapshot's.
CREATE OR REPLACE FUNCTION hookline.fold_endpoint(p_id uuid, p_through bigint) RETURNS SETOF hookline.endpoint_snapshots
LANGUAGE plpgsql STABLE ROWS 1
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
DECLARE
    state  hookline.endpoint_snapshots;
    change record;
BEGIN
    SELECT * INTO state FROM hookline.endpoint_snapshots WHERE id = p_id;
    FOR change IN
        SELECT position, occurred_at, kind, tenant, data FROM hookline.events
        WHERE kind > 'attempt.finished' AND endpoint_id BETWEEN p_id AND p_id AND data ? 'settings'
          AND position > coalesce(state.through, 0) AND position <= p_through
        ORDER BY endpoint_id, position
    LOOP
        IF change.kind = 'endpoint.created' THEN
            state.id := p_id;
            state.tenant := change.tenant;
            state.created := change.position;
            state.created_at := change.occurred_at;
        END IF;
        IF change.kind = 'endpoint.created' OR change.data ? 'circuit' THEN
            state.resumed := change.position;
            state.circuit := coalesce(change.data -> 'circuit', '{}');
        END IF;
        state.version := change.position;
        state.updated_at := change.occurred_at;
        state.settings := change.data -> 'settings';
        state.details := change.data ->> 'details';
    END LOOP;
    IF state.id IS NOT NULL THEN
        state.circuit := coalesce((
            SELECT data FROM hookline.events
            WHERE result IS NOT NULL AND data IS NOT NULL AND endpoint_id BETWEEN p_id AND p_id
              AND position > greatest(state.through, state.resumed) AND position <= p_through
            ORDER BY endpoint_id DESC, position DESC LIMIT 1), state.circuit);
        state.through := greatest(state.through, p_through);
        RETURN NEXT state;
    END IF;
END $$;
