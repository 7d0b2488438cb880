-- Adds the next stretch of the log, and returns whether there is more.
CREATE OR REPLACE FUNCTION hookline.roll_up_stats(p_span integer) RETURNS boolean
LANGUAGE plpgsql SET jit = off SET lock_timeout = '5s' AS $$
DECLARE
    head      bigint := (SELECT coalesce(max(position), 0) FROM hookline.events);
    v_after   bigint := (SELECT through FROM hookline.stats_offset);
    v_through bigint := least(head, v_after + p_span);
BEGIN
    IF v_through <= v_after THEN
        RETURN false;
    END IF;
    UPDATE hookline.stats_offset SET through = v_through WHERE through = v_after;
    IF NOT FOUND THEN
        RETURN true; -- another process took this stretch
    END IF;
    INSERT INTO hookline.stats AS s SELECT * FROM hookline.stats_of_log(v_after, v_through)
    ON CONFLICT (tenant, endpoint_id, minutes, start) DO UPDATE SET
        messages = s.messages + excluded.messages, attempts = s.attempts + excluded.attempts,
        succeeded = s.succeeded + excluded.succeeded, failed_deliveries = s.failed_deliveries + excluded.failed_deliveries,
        latency = s.latency + excluded.latency, duration = s.duration + excluded.duration;
    RETURN v_through < head;
END $$;
