-- One step of an erasure: looks at up to p_scan messages, and spends a budget of rows on erasing them and on cancelling
-- their deliveries. A message is erased together with the last of those. Returns how many the task has erased, and whether that is all.
CREATE OR REPLACE FUNCTION hookline.erase_by_key(p_epoch bigint, p_task bigint, p_scan integer, p_budget integer,
    OUT verdict bigint, OUT last_change bigint, OUT server timestamptz, OUT endpoints uuid[], OUT erased bigint, OUT ended boolean)
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET enable_incremental_sort = off SET jit = off SET lock_timeout = '5s' AS $$
DECLARE
    request    hookline.events := (SELECT e FROM hookline.events e WHERE position = p_task);
    v_progress bigint;
    m          record;
    positions  bigint[] := '{}';
    ids        uuid[] := '{}';
    room       integer := p_budget;
    pending    tid[] := '{}';
    v_counted  integer := 0;
BEGIN
    PERFORM FROM hookline.retention FOR SHARE; -- a removal would lock the same payloads, in another order
    SELECT progress, queued INTO STRICT v_progress, erased FROM hookline.tasks WHERE position = p_task;
    ended := true;
    FOR m IN SELECT * FROM hookline.messages_of_key(request.tenant, request.data -> 'erasure', v_progress, p_task, p_scan) LOOP
        v_progress := m.position;
        IF m.bytes IS NOT NULL THEN
            positions := positions || m.position;
            ids := ids || m.id;
            room := room - 4 - m.bytes / 4000;
        END IF;
        ended := room > 0 AND NOT m.ends_scan;
        EXIT WHEN NOT ended;
    END LOOP;

    PERFORM hookline.lock_for_router(p_epoch);
    SELECT * INTO verdict, last_change, server FROM hookline.next_verdict();
    FOR n IN 1 .. cardinality(positions) LOOP
        pending := pending || ARRAY(
            SELECT ctid FROM hookline.backlog WHERE message = ANY (ARRAY[positions[n]]) ORDER BY message LIMIT p_budget - cardinality(pending));
        IF cardinality(pending) = p_budget THEN
            v_progress := positions[n] - 1;
            ended := false;
            EXIT;
        END IF;
        PERFORM hookline.erase_message(request.tenant, ids[n], positions[n]);
        v_counted := v_counted + 1;
    END LOOP;
    erased := erased + v_counted;
    endpoints := hookline.store_cancellation(verdict, p_task, pending, v_counted, v_progress, false);
END $$;
