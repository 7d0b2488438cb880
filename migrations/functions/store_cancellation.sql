-- For whoever holds the log's head: cancels rows of the backlog as a step of a task, which
-- counts p_counted more. Returns the endpoints that have to hear of it.
CREATE OR REPLACE FUNCTION hookline.store_cancellation(
    p_verdict bigint, p_task bigint, p_rows tid[], p_counted integer, p_progress bigint, p_done boolean) RETURNS uuid[]
LANGUAGE plpgsql AS $$
DECLARE
    endpoints uuid[];
BEGIN
    UPDATE hookline.tasks SET queued = queued + p_counted, progress = p_progress, done = p_done
    WHERE position = p_task AND NOT done AND progress <= p_progress RETURNING array_remove(ARRAY[endpoint_id], NULL) INTO endpoints;
    IF NOT FOUND THEN
        RAISE 'task % has moved on', p_task USING ERRCODE = 'serialization_failure';
    END IF;
    WITH removed AS (DELETE FROM hookline.backlog WHERE ctid = ANY (p_rows) RETURNING *),
         moved AS (INSERT INTO hookline.finished SELECT endpoint_id, cause, message, 'cancelled', attempts FROM removed)
    INSERT INTO hookline.verdicts (number, through, cancels, endpoint_ids, causes, messages, task, named, progress, done, woken)
    SELECT p_verdict, p_task, true, coalesce(array_agg(endpoint_id), '{}'), coalesce(array_agg(cause), '{}'),
           coalesce(array_agg(message), '{}'), p_task, p_counted, p_progress, p_done, endpoints
    FROM removed RETURNING endpoint_ids || woken INTO endpoints;
    RETURN ARRAY(SELECT DISTINCT unnest(endpoints));
END $$;
