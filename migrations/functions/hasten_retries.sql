-- One step of a send-now, which makes the retries due that were planned before it, or of a shorter schedule, which brings them
-- forward to that. It goes through them in the order of their times, from a cursor that only saves work, and returns the next.
CREATE OR REPLACE FUNCTION hookline.hasten_retries(
    p_epoch bigint, p_task bigint, p_now timestamptz, p_limit integer, p_due_at timestamptz, p_cause bigint, p_message bigint,
    OUT verdict bigint, OUT last_change bigint, OUT server timestamptz,
    OUT last_due_at timestamptz, OUT last_cause bigint, OUT last_message bigint, OUT ended boolean)
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET enable_incremental_sort = off SET jit = off SET lock_timeout = '5s' AS $$
DECLARE
    v_endpoint uuid := (SELECT endpoint_id FROM hookline.tasks WHERE position = p_task);
    v_send_now boolean := (SELECT kind = 'backlog.hastened' FROM hookline.tasks WHERE position = p_task);
    retry      record;
    v_ended_at timestamptz;
    v_delay    interval;
    seen       integer := 0;
    chosen     tid[] := '{}';
    v_times    timestamptz[] := '{}';
    v_hastened jsonb;
    v_counted  integer;
BEGIN
    IF p_due_at <= p_now THEN
        p_due_at := p_now;
        p_cause := 9223372036854775807;
    END IF;
    SELECT p_due_at, p_cause, p_message INTO last_due_at, last_cause, last_message;
    FOR retry IN
        SELECT ctid, due_at, cause, message, attempts[cardinality(attempts)] AS attempt FROM hookline.backlog
        WHERE endpoint_id = v_endpoint AND (due_at, cause, message) > (p_due_at, p_cause, p_message) AND due_at IS NOT NULL
        ORDER BY due_at, cause, message LIMIT p_limit
    LOOP
        seen := seen + 1;
        last_due_at := retry.due_at;
        last_cause := retry.cause;
        last_message := retry.message;
        IF v_send_now THEN
            CONTINUE WHEN (retry.attempt < p_task) IS NOT TRUE;
            v_times := v_times || p_now;
        ELSE
            SELECT started_at + duration_us * interval '1 microsecond', hookline.scheduled_delay(v_endpoint, number - coalesce(spared, 0))
            INTO v_ended_at, v_delay FROM hookline.events WHERE position = retry.attempt;
            CONTINUE WHEN (retry.due_at > v_ended_at + 1.1 * v_delay) IS NOT TRUE;
            v_times := v_times || greatest(p_now, v_ended_at + (1 + random() / 10) * v_delay);
        END IF;
        chosen := chosen || retry.ctid;
    END LOOP;
    ended := seen < p_limit;

    PERFORM hookline.lock_for_router(p_epoch);
    SELECT * INTO verdict, last_change, server FROM hookline.next_verdict();
    -- A row that has changed meanwhile has had its attempt.
    WITH made_due AS (
        UPDATE hookline.backlog SET due_at = v_times[array_position(chosen, ctid)] WHERE ctid = ANY (chosen)
        RETURNING endpoint_id, cause, message, cardinality(attempts) AS attempts, nullif(due_at, p_now) AS due_at)
    SELECT jsonb_strip_nulls(jsonb_agg(made_due)), count(*) INTO v_hastened, v_counted FROM made_due;
    UPDATE hookline.tasks SET queued = queued + v_counted, done = ended WHERE position = p_task AND NOT done;
    IF NOT FOUND THEN
        RAISE 'task % has moved on', p_task USING ERRCODE = 'serialization_failure';
    END IF;
    INSERT INTO hookline.verdicts (number, through, decided_at, task, named, done, hastened, woken)
    VALUES (verdict, p_task, p_now, p_task, v_counted, ended, v_hastened, ARRAY[v_endpoint]);
END $$;
