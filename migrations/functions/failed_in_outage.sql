-- The next deliveries that a catch-up has to reopen; none for another replay, or once it has gone on to queue messages.
-- The newest come first, so that only the last call passes over failures from before the outage.
CREATE OR REPLACE FUNCTION hookline.failed_in_outage(p_task bigint, p_limit integer, OUT endpoint uuid, OUT causes bigint[], OUT messages bigint[])
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET enable_incremental_sort = off SET jit = off AS $$
DECLARE
    failed_after bigint;
BEGIN
    SELECT endpoint_id, (data ->> 'reopen_after')::bigint INTO STRICT endpoint, failed_after FROM hookline.events WHERE position = p_task;
    IF failed_after IS NULL OR (SELECT done OR progress > 0 FROM hookline.tasks WHERE position = p_task) OR hookline.is_cancelled(endpoint, p_task) THEN
        RETURN;
    END IF;
    SELECT array_agg(cause), array_agg(message) INTO causes, messages FROM (
        SELECT cause, message FROM hookline.finished f
        WHERE endpoint_id = endpoint AND status <> 'succeeded' AND status BETWEEN 'failed' AND 'failed'
          AND CASE WHEN attempts[cardinality(attempts)] > failed_after THEN
              -- One that failed on its filter has not passed it.
              (SELECT error IS NULL OR error NOT LIKE 'not sent:%' FROM hookline.events WHERE position = f.attempts[cardinality(f.attempts)])
              AND (SELECT data IS NOT NULL FROM hookline.payloads WHERE message_id = (SELECT id FROM hookline.events WHERE position = f.message))
              AND (SELECT true FROM hookline.pending_of(f.message, endpoint) LIMIT 1) IS NULL
              AND NOT (SELECT bool_or(cause > f.cause OR status = 'succeeded') FROM hookline.finished WHERE message = f.message AND endpoint_id = endpoint)
              AND NOT hookline.is_cancelled(endpoint, f.cause) END
        ORDER BY status DESC, cause DESC, message DESC LIMIT p_limit) failed;
END $$;
