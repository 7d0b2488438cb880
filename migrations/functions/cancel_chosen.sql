-- One step of a cancellation by hand: cancels those of its endpoint's deliveries that are still pending.
CREATE OR REPLACE FUNCTION hookline.cancel_chosen(p_epoch bigint, p_task bigint, p_causes bigint[], p_messages bigint[], p_done boolean,
    OUT verdict bigint, OUT last_change bigint, OUT server timestamptz)
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET enable_incremental_sort = off SET jit = off SET lock_timeout = '5s' AS $$
DECLARE
    v_endpoint uuid := (SELECT endpoint_id FROM hookline.tasks WHERE position = p_task);
    pending    tid[];
BEGIN
    PERFORM hookline.lock_for_router(p_epoch);
    SELECT * INTO verdict, last_change, server FROM hookline.next_verdict();
    pending := ARRAY(
        SELECT b.ctid FROM unnest(p_causes, p_messages) AS d (cause, message),
             LATERAL (SELECT ctid FROM hookline.backlog WHERE message = d.message AND endpoint_id = v_endpoint AND cause = d.cause LIMIT 1) b);
    PERFORM hookline.store_cancellation(verdict, p_task, pending, cardinality(pending), 0, p_done);
END $$;
