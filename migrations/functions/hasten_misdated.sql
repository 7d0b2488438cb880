-- Makes the retries due whose last attempt lies in the future: they were planned by a clock that has been set back since.
-- It looks at about p_limit pending deliveries of the messages after p_after, and returns where to go on, or null.
CREATE OR REPLACE FUNCTION hookline.hasten_misdated(p_epoch bigint, p_now timestamptz, p_after bigint, p_limit integer) RETURNS bigint
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off SET lock_timeout = '5s' AS $$
DECLARE
    future    timestamptz := p_now + interval '2s';
    v_through bigint;
    misdated  tid[];
BEGIN
    IF (SELECT occurred_at <= future FROM hookline.events ORDER BY position DESC LIMIT 1)
       AND NOT EXISTS (SELECT FROM hookline.setbacks WHERE set_from > future) THEN
        RETURN NULL;
    END IF;
    v_through := (SELECT message FROM hookline.backlog WHERE message > p_after ORDER BY message OFFSET p_limit LIMIT 1);
    misdated := ARRAY(
        SELECT ctid FROM hookline.backlog b WHERE message > p_after AND message <= coalesce(v_through, 9223372036854775807)
          AND CASE WHEN due_at > p_now THEN (SELECT started_at > future FROM hookline.events WHERE position = b.attempts[cardinality(b.attempts)]) END
        ORDER BY message);
    IF cardinality(misdated) > 0 THEN
        PERFORM hookline.lock_for_router(p_epoch);
        WITH made_due AS (
            UPDATE hookline.backlog SET due_at = p_now WHERE ctid = ANY (misdated)
            RETURNING endpoint_id, cause, message, cardinality(attempts) AS attempts)
        INSERT INTO hookline.verdicts (number, through, decided_at, hastened, woken)
        SELECT (SELECT number FROM hookline.next_verdict()), hookline.head(), p_now, jsonb_agg(made_due), array_agg(DISTINCT endpoint_id)
        FROM made_due HAVING count(*) > 0;
    END IF;
    RETURN v_through;
END $$;
