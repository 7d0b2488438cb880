-- One step of a task that cancels. Returns the endpoints that lost deliveries.
-- Locked rows are left for the next step: waiting for the appender could deadlock.
CREATE OR REPLACE FUNCTION hookline.cancel_deliveries(p_number bigint, p_through bigint, p_task bigint, p_limit integer) RETURNS uuid[]
LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off SET lock_timeout = '5s' AS $$
DECLARE
    v_task     hookline.tasks;
    candidates tid[];
    verdict    hookline.verdicts;
BEGIN
    PERFORM hookline.check_verdict(p_number);
    SELECT * INTO STRICT v_task FROM hookline.tasks WHERE position = p_task;
    IF v_task.message IS NOT NULL THEN
        candidates := ARRAY(SELECT ctid FROM hookline.backlog WHERE message BETWEEN v_task.message AND v_task.message
                            ORDER BY message, endpoint_id LIMIT p_limit);
    ELSE
        candidates := ARRAY(SELECT ctid FROM hookline.backlog
                            WHERE endpoint_id = v_task.endpoint_id AND cause BETWEEN v_task.first_cause AND v_task.last_cause
                            ORDER BY cause, message LIMIT p_limit);
    END IF;
    WITH ended AS (
        DELETE FROM hookline.backlog
        WHERE ctid = ANY (ARRAY(SELECT ctid FROM hookline.backlog WHERE ctid = ANY (candidates) FOR UPDATE SKIP LOCKED))
        RETURNING *
    ), moved AS (
        INSERT INTO hookline.finished SELECT endpoint_id, cause, message, 'cancelled', attempts FROM ended)
    INSERT INTO hookline.verdicts (number, through, cancels, endpoint_ids, causes, messages, task, done)
    SELECT p_number, p_through, true, coalesce(array_agg(endpoint_id), '{}'), coalesce(array_agg(cause), '{}'),
           coalesce(array_agg(message), '{}'), p_task, count(*) = cardinality(candidates) AND count(*) < p_limit
    FROM ended RETURNING * INTO verdict;
    UPDATE hookline.tasks SET done = true WHERE position = p_task AND verdict.done;
    RETURN ARRAY(SELECT DISTINCT unnest(verdict.endpoint_ids));
END $$;
