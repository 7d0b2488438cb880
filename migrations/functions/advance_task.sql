-- One step of a replay: queues some messages for its endpoint, and makes the pending deliveries of p_hasten due.
-- With no messages and p_done, it ends any task.
CREATE OR REPLACE FUNCTION hookline.advance_task(
    p_epoch bigint, p_task bigint, p_progress bigint, p_skipped integer, p_done boolean,
    p_messages bigint[], p_message_ids uuid[], p_lanes bigint[], p_undecided boolean[], p_hasten bigint[], p_now timestamptz,
    OUT verdict bigint, OUT last_change bigint, OUT server timestamptz)
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off SET lock_timeout = '5s' AS $$
DECLARE
    v_requested timestamptz := (SELECT occurred_at FROM hookline.events WHERE position = p_task);
    v_background boolean := (SELECT background FROM hookline.replays WHERE position = p_task);
    v_hastened  jsonb;
    v_endpoint  uuid;
BEGIN
    PERFORM FROM hookline.retention FOR SHARE; -- nothing is removed from here on
    IF EXISTS (SELECT FROM unnest(p_messages) AS m (message)
               WHERE (SELECT true FROM hookline.events WHERE position = m.message) IS NULL) THEN
        RAISE 'a message of the replay has been removed' USING ERRCODE = 'serialization_failure';
    END IF;
    UPDATE hookline.tasks
    SET progress = p_progress, done = p_done, skipped = skipped + p_skipped,
        queued = queued + cardinality(p_messages) + cardinality(p_hasten)
    WHERE position = p_task AND NOT done AND progress <= p_progress AND progress < ALL (p_messages || p_hasten)
    RETURNING endpoint_id INTO v_endpoint;
    IF NOT FOUND THEN
        RAISE 'task % has moved on', p_task USING ERRCODE = 'serialization_failure';
    END IF;
    INSERT INTO hookline.backlog (endpoint_id, cause, message, message_id, lane, queued_at, undecided)
    SELECT v_endpoint, p_task, unnest(p_messages), unnest(p_message_ids), hookline.lane_in(unnest(p_lanes), v_background), v_requested, unnest(p_undecided);

    PERFORM hookline.lock_for_router(p_epoch);
    WITH made_due AS (
        UPDATE hookline.backlog SET due_at = p_now WHERE ctid = ANY (ARRAY(
            SELECT b.row_id FROM unnest(p_hasten) AS h (message), LATERAL (SELECT * FROM hookline.pending_of(h.message, v_endpoint) OFFSET 0) b
            WHERE b.due_at > p_now))
        RETURNING endpoint_id, cause, message, cardinality(attempts) AS attempts)
    SELECT jsonb_agg(made_due) INTO v_hastened FROM made_due;
    SELECT * INTO verdict, last_change, server FROM hookline.next_verdict();
    INSERT INTO hookline.verdicts (number, through, decided_at, endpoint_ids, causes, messages, undecided,
                                   task, progress, skipped, done, queued_at, named, hastened, woken)
    VALUES (verdict, p_task, p_now,
            array_fill(v_endpoint, ARRAY[cardinality(p_messages)]), array_fill(p_task, ARRAY[cardinality(p_messages)]),
            p_messages, CASE WHEN true = ANY (p_undecided) THEN p_undecided END,
            p_task, p_progress, p_skipped, p_done, v_requested, cardinality(p_hasten), v_hastened, array_remove(ARRAY[v_endpoint], NULL));
END $$;
