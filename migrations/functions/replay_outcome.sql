-- What has become of a replay's deliveries, and of the pending ones of the messages that it named. While some
-- are pending: when the last retry is due, and since when its endpoint has been at the `recent` last ones that ended.
CREATE OR REPLACE FUNCTION hookline.replay_outcome(p_endpoint uuid, p_replay bigint, p_named jsonb,
    OUT sent bigint, OUT failed bigint, OUT cancelled bigint, OUT pending bigint,
    OUT last_due timestamptz, OUT recent bigint, OUT recent_since timestamptz)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET enable_incremental_sort = off SET jit = off AS $$
DECLARE
    first_attempt bigint;
BEGIN
    SELECT count(*), max(due_at) INTO pending, last_due FROM (
        SELECT due_at FROM hookline.backlog WHERE endpoint_id = p_endpoint AND cause BETWEEN p_replay AND p_replay ORDER BY cause, message) b;
    SELECT count(*) INTO failed FROM (
        SELECT FROM hookline.finished WHERE endpoint_id = p_endpoint AND status = 'failed' AND cause BETWEEN p_replay AND p_replay ORDER BY cause, message) f;
    -- One that was cancelled while its request was out may have arrived all the same.
    SELECT count(*) INTO cancelled FROM (
        SELECT attempts FROM hookline.finished
        WHERE endpoint_id = p_endpoint AND status = 'cancelled' AND cause BETWEEN p_replay AND p_replay ORDER BY cause, message) f
    WHERE attempts = '{}' OR (SELECT result FROM hookline.events WHERE position = attempts[cardinality(attempts)]) IS DISTINCT FROM 'succeeded';
    SELECT count(*) - failed - cancelled INTO sent FROM (
        SELECT FROM hookline.finished WHERE endpoint_id = p_endpoint AND cause BETWEEN p_replay AND p_replay ORDER BY cause, message) f;

    IF p_named IS NOT NULL THEN
        SELECT sent + count(*) FILTER (WHERE status = 'succeeded'), failed + count(*) FILTER (WHERE status = 'failed'),
               cancelled + count(*) FILTER (WHERE status = 'cancelled'), pending + count(*) FILTER (WHERE status IS NULL), greatest(last_due, max(due_at))
        INTO sent, failed, cancelled, pending, last_due
        FROM jsonb_array_elements(p_named) AS named (message), LATERAL (
            (SELECT NULL::hookline.delivery_status AS status, due_at FROM hookline.pending_of(named.message::bigint, p_endpoint) WHERE cause < p_replay)
            UNION ALL
            (SELECT status, NULL FROM hookline.finished f
             WHERE f.message = ANY (ARRAY[named.message::bigint]) AND endpoint_id = p_endpoint AND cause < p_replay AND p_replay < ANY (attempts)
             ORDER BY f.message, cause)) adopted;
    END IF;

    last_due := nullif(last_due, '-infinity');
    recent := 0;
    IF pending > 0 THEN
        SELECT count(attempt), min(attempt) INTO recent, first_attempt FROM (
            SELECT attempts[cardinality(attempts)] AS attempt FROM hookline.finished
            WHERE endpoint_id = p_endpoint AND cause BETWEEN p_replay AND p_replay ORDER BY cause DESC, message DESC LIMIT 1000) f;
        recent_since := (SELECT started_at FROM hookline.events WHERE position = first_attempt);
    END IF;
END $$;
