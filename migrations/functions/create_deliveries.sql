-- Creates the deliveries of a page, or of one step of a replay, and moves the offset.
CREATE OR REPLACE FUNCTION hookline.create_deliveries(
    p_number bigint, p_through bigint,
    p_endpoints uuid[], p_causes bigint[], p_messages bigint[], p_message_ids uuid[], p_lanes bigint[], p_queued_at timestamptz[],
    p_woken uuid[], p_fan_out jsonb, p_filter_errors jsonb,
    p_task bigint, p_progress bigint, p_skipped integer, p_done boolean, p_hasten bigint[], p_undecided boolean[]) RETURNS void
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET lock_timeout = '5s' AS $$
DECLARE
    v_hastened jsonb;
    v_endpoint uuid;
BEGIN
    PERFORM hookline.check_verdict(p_number);
    IF p_task IS NOT NULL THEN
        -- One router never removes messages beside a replay's step, but its successor might.
        PERFORM FROM hookline.retention FOR SHARE;
        IF EXISTS (SELECT FROM unnest(p_messages) AS m (message)
                   WHERE (SELECT true FROM hookline.events WHERE position = m.message) IS NULL) THEN
            RAISE 'a message of the replay has been removed' USING ERRCODE = 'serialization_failure';
        END IF;
        UPDATE hookline.tasks
        SET progress = p_progress, done = p_done, skipped = skipped + p_skipped,
            queued = queued + cardinality(p_endpoints) + cardinality(p_hasten)
        WHERE position = p_task AND NOT done AND progress <= p_progress AND progress < ALL (p_messages || p_hasten)
        RETURNING endpoint_id INTO v_endpoint;
        IF NOT FOUND THEN -- the step was planned before the verdict's number was read
            RAISE 'task % has moved on', p_task USING ERRCODE = 'serialization_failure';
        END IF;
        -- A locked row is having an attempt recorded right now.
        WITH made_due AS (
            UPDATE hookline.backlog SET due_at = now() WHERE ctid = ANY (ARRAY(
                SELECT b.ctid FROM unnest(p_hasten) AS h (message),
                     LATERAL (SELECT ctid FROM hookline.backlog
                              WHERE message = h.message AND endpoint_id = v_endpoint AND greatest(due_at, now()) > now()
                              ORDER BY cause FOR UPDATE SKIP LOCKED) b))
            RETURNING endpoint_id, cause, message, cardinality(attempts) AS attempts)
        SELECT jsonb_agg(made_due) INTO v_hastened FROM made_due;
    END IF;
    INSERT INTO hookline.verdicts (number, through, endpoint_ids, causes, messages, task, progress, skipped, done, hastened, woken, fan_out,
                                   named, queued_at, undecided)
    VALUES (p_number, p_through, p_endpoints, p_causes, p_messages, p_task, p_progress, p_skipped, p_done, v_hastened, p_woken, p_fan_out,
            cardinality(p_hasten), CASE WHEN p_task IS NOT NULL THEN p_queued_at[1] END,
            CASE WHEN true = ANY (p_undecided) THEN p_undecided END);
    INSERT INTO hookline.backlog (endpoint_id, cause, message, message_id, lane, queued_at, undecided)
    SELECT unnest(p_endpoints), unnest(p_causes), unnest(p_messages), unnest(p_message_ids), unnest(p_lanes), unnest(p_queued_at),
           unnest(p_undecided);
    IF p_filter_errors IS NOT NULL THEN
        INSERT INTO hookline.filter_errors AS f SELECT key::uuid, value::bigint FROM jsonb_each_text(p_filter_errors)
        ON CONFLICT (endpoint_id) DO UPDATE SET count = f.count + excluded.count;
    END IF;
END $$;
