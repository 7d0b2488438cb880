-- One step of a catch-up: failed deliveries become pending again in their old places, and keep their attempts.
CREATE OR REPLACE FUNCTION hookline.reopen_deliveries(p_epoch bigint, p_task bigint, p_causes bigint[], p_messages bigint[],
    OUT verdict bigint, OUT last_change bigint, OUT server timestamptz)
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET lock_timeout = '5s' AS $$
DECLARE
    request    hookline.events := (SELECT e FROM hookline.events e WHERE position = p_task);
    v_reopened jsonb;
    v_counted  integer;
BEGIN
    PERFORM FROM hookline.retention FOR SHARE; -- no message is removed meanwhile
    PERFORM hookline.lock_for_router(p_epoch);
    SELECT * INTO verdict, last_change, server FROM hookline.next_verdict();
    IF (SELECT done OR progress > 0 FROM hookline.tasks WHERE position = p_task) OR hookline.is_cancelled(request.endpoint_id, p_task) THEN
        RAISE 'task % has moved on', p_task USING ERRCODE = 'serialization_failure';
    END IF;
    WITH failed AS (
        DELETE FROM hookline.finished WHERE ctid = ANY (ARRAY(
            SELECT f.ctid FROM unnest(p_causes, p_messages) AS d (cause, message),
                 LATERAL (SELECT ctid, status FROM hookline.finished
                          WHERE message = d.message AND endpoint_id = request.endpoint_id AND cause = d.cause LIMIT 1) f
            WHERE f.status = 'failed'))
        RETURNING *
    ), reopened AS (
        INSERT INTO hookline.backlog (endpoint_id, cause, message, message_id, lane, queued_at, attempts)
        SELECT f.endpoint_id, f.cause, f.message, m.id, hookline.lane_in(m.lane, (SELECT background FROM hookline.replays WHERE position = f.cause)),
               (SELECT queued_at FROM hookline.events WHERE position = f.attempts[1]), f.attempts
        FROM failed f, LATERAL (SELECT id, lane FROM hookline.events WHERE position = f.message LIMIT 1) m
        RETURNING endpoint_id, cause, message, cardinality(attempts) AS attempts)
    -- A replay of everything will count them as skipped, being pending by then.
    SELECT jsonb_agg(reopened), count(*) FILTER (WHERE request.data #>> '{replay,select}' = 'missed') INTO v_reopened, v_counted FROM reopened;
    UPDATE hookline.tasks SET queued = queued + v_counted WHERE position = p_task;
    INSERT INTO hookline.verdicts (number, through, task, named, hastened, woken)
    VALUES (verdict, p_task, p_task, v_counted, v_reopened, ARRAY[request.endpoint_id]);
END $$;
