-- Folds endpoints into their snapshots up to a position, and removes the secrets of the versions left behind.
CREATE OR REPLACE FUNCTION hookline.snapshot_endpoints(p_ids uuid[], p_through bigint) RETURNS void
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    state    hookline.endpoint_snapshots;
    previous hookline.endpoint_snapshots;
BEGIN
    FOR state IN SELECT e.* FROM unnest(p_ids) AS wanted (id), hookline.fold_endpoint(wanted.id, p_through) e LOOP
        DELETE FROM hookline.endpoint_snapshots WHERE id = state.id RETURNING * INTO previous;
        state.last_success := coalesce((
            SELECT started_at + duration_us * interval '1 microsecond' FROM hookline.events
            WHERE endpoint_id = state.id AND position > (SELECT position FROM hookline.swept()) AND position <= p_through
              AND result = 'succeeded'
            ORDER BY position DESC LIMIT 1), previous.last_success);
        INSERT INTO hookline.endpoint_snapshots SELECT state.*;
        CONTINUE WHEN state.version = previous.version;
        IF state.settings ->> 'status' = 'deleted' THEN
            DELETE FROM hookline.sealed WHERE owner = state.id;
        ELSE
            DELETE FROM hookline.sealed WHERE id <> state.details AND id = ANY (previous.details || ARRAY(
                SELECT (data ->> 'details')::uuid FROM hookline.events
                WHERE kind > 'attempt.finished' AND endpoint_id = state.id
                  AND position > coalesce(previous.through, 0) AND position <= p_through));
        END IF;
    END LOOP;
END $$;
