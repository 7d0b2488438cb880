-- Applies one attempt to its delivery. False if it is recorded already, or the delivery is gone.
CREATE OR REPLACE FUNCTION hookline.settle(
    p_position bigint, p_endpoint uuid, p_cause bigint, p_message bigint, p_message_id uuid,
    p_number smallint, p_result hookline.delivery_status, p_due_at timestamptz) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    IF p_message_id <> (SELECT id FROM hookline.events WHERE position = p_message) THEN
        RETURN false; -- a failover has lost the message, and another has its position
    END IF;
    IF p_result = 'pending' THEN
        UPDATE hookline.backlog SET attempts = attempts || p_position, due_at = p_due_at
        WHERE message = p_message AND endpoint_id = p_endpoint AND cause = p_cause AND cardinality(attempts) = p_number - 1;
    ELSE
        WITH ended AS (
            DELETE FROM hookline.backlog
            WHERE message = p_message AND endpoint_id = p_endpoint AND cause = p_cause AND cardinality(attempts) = p_number - 1
            RETURNING attempts)
        INSERT INTO hookline.finished SELECT p_endpoint, p_cause, p_message, p_result, attempts || p_position FROM ended;
    END IF;
    IF NOT FOUND THEN
        -- Cancelled while in flight: the attempt is shown, and the delivery stays cancelled.
        UPDATE hookline.finished SET attempts = attempts || p_position
        WHERE message = p_message AND endpoint_id = p_endpoint AND cause = p_cause AND cardinality(attempts) = p_number - 1
          AND status::text = 'cancelled';
    END IF;
    RETURN FOUND;
END $$;
