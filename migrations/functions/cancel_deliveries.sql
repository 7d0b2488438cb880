-- One step of a task that cancels. Returns the endpoints that lost deliveries, and whether that was all.
CREATE OR REPLACE FUNCTION hookline.cancel_deliveries(p_epoch bigint, p_task bigint, p_limit integer,
    OUT verdict bigint, OUT last_change bigint, OUT server timestamptz, OUT endpoints uuid[], OUT ended boolean)
LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off SET lock_timeout = '5s' AS $$
DECLARE
    v_task     hookline.tasks;
    candidates tid[];
BEGIN
    SELECT * INTO STRICT v_task FROM hookline.tasks WHERE position = p_task;
    IF v_task.message IS NOT NULL THEN
        candidates := ARRAY(SELECT ctid FROM hookline.backlog WHERE message BETWEEN v_task.message AND v_task.message
                            ORDER BY message, endpoint_id LIMIT p_limit);
    ELSE
        candidates := ARRAY(SELECT ctid FROM hookline.backlog
                            WHERE endpoint_id = v_task.endpoint_id AND cause BETWEEN v_task.first_cause AND v_task.last_cause
                            ORDER BY cause, message LIMIT p_limit);
    END IF;

    PERFORM hookline.lock_for_router(p_epoch);
    SELECT * INTO verdict, last_change, server FROM hookline.next_verdict();
    -- A row that an attempt has changed meanwhile is left for the next step.
    WITH removed AS (DELETE FROM hookline.backlog WHERE ctid = ANY (candidates) RETURNING *),
         moved AS (INSERT INTO hookline.finished SELECT endpoint_id, cause, message, 'cancelled', attempts FROM removed)
    INSERT INTO hookline.verdicts (number, through, cancels, endpoint_ids, causes, messages, task, done)
    SELECT verdict, p_task, true, coalesce(array_agg(endpoint_id), '{}'), coalesce(array_agg(cause), '{}'),
           coalesce(array_agg(message), '{}'), p_task, count(*) = cardinality(candidates) AND count(*) < p_limit
    FROM removed RETURNING endpoint_ids, done INTO endpoints, ended;
    UPDATE hookline.tasks SET done = true WHERE position = p_task AND ended;
    endpoints := ARRAY(SELECT DISTINCT unnest(endpoints));
END $$;
