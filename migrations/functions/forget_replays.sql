-- Removes what lies beside those of these replays that have no pending delivery. Retention has passed their events.
CREATE OR REPLACE FUNCTION hookline.forget_replays(p_positions bigint[]) RETURNS void
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
BEGIN
    DELETE FROM hookline.replays r WHERE position = ANY (p_positions) AND (
        SELECT true FROM hookline.backlog WHERE endpoint_id = r.endpoint_id AND cause BETWEEN r.position AND r.position
        ORDER BY cause, message LIMIT 1) IS NULL;
END $$;
