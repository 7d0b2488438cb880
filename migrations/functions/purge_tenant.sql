-- One step of removing what a tenant had before its deletion at p_task. Its
-- endpoints are deleted and their deliveries cancelled by then. The two cursors
-- only save work: starting again from their zero values is safe.
CREATE OR REPLACE FUNCTION hookline.purge_tenant(p_task bigint, p_budget integer, INOUT last_message bigint, INOUT last_key text, OUT done boolean)
LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off AS $$
DECLARE
    passed    bigint := (hookline.begin_removal()).position;
    v_tenant  text COLLATE "C" := (SELECT tenant FROM hookline.events WHERE position = p_task);
    positions bigint[];
    keys      text[];
    emptied   uuid[] := '{}';
    endpoint  uuid;
    samples   tid[];
BEGIN
    done := false;
    positions := ARRAY(
        SELECT position FROM hookline.events
        WHERE kind = 'message.published' AND tenant = ANY (ARRAY[v_tenant]) AND position > last_message AND position < p_task
        ORDER BY tenant, position LIMIT p_budget);
    IF cardinality(positions) > 0 THEN
        last_message := positions[hookline.remove_messages(positions, passed, p_budget)];
        RETURN;
    END IF;

    keys := ARRAY(SELECT key FROM hookline.idempotency_keys WHERE tenant = v_tenant AND key > last_key ORDER BY key LIMIT p_budget);
    IF cardinality(keys) > 0 THEN
        DELETE FROM hookline.idempotency_keys WHERE tenant = v_tenant AND key = ANY (keys) AND position < p_task;
        last_key := keys[cardinality(keys)];
        RETURN;
    END IF;

    FOR endpoint IN SELECT id FROM hookline.endpoints WHERE tenant = v_tenant AND created < p_task ORDER BY created LIMIT p_budget / 20 LOOP
        -- With its final state in a snapshot, its events can go in any number of steps.
        INSERT INTO hookline.endpoint_snapshots
        SELECT * FROM hookline.fold_endpoint(endpoint, 9223372036854775807)
        ON CONFLICT (id) DO UPDATE SET
            through = excluded.through, version = excluded.version, resumed = excluded.resumed, updated_at = excluded.updated_at,
            details = excluded.details, settings = excluded.settings, circuit = excluded.circuit;
        positions := positions || ARRAY(
            SELECT position FROM hookline.events WHERE endpoint_id BETWEEN endpoint AND endpoint
            ORDER BY endpoint_id, position LIMIT p_budget - cardinality(positions));
        EXIT WHEN cardinality(positions) = p_budget;
        emptied := emptied || endpoint;
    END LOOP;
    positions := positions || ARRAY(
        SELECT position FROM hookline.events
        WHERE kind > 'attempt.finished' AND endpoint_id IS NULL AND tenant = ANY (ARRAY[v_tenant]) AND position < p_task
        ORDER BY tenant, position LIMIT p_budget - cardinality(positions));
    DELETE FROM hookline.tasks WHERE position = ANY (positions);
    DELETE FROM hookline.events WHERE position = ANY (positions);
    PERFORM hookline.remove_endpoints(emptied);
    IF cardinality(positions) = 0 AND cardinality(emptied) = 0 THEN
        PERFORM hookline.lock_samples();
        samples := ARRAY(SELECT ctid FROM hookline.backlog_samples WHERE tenant = v_tenant LIMIT p_budget);
        DELETE FROM hookline.backlog_samples WHERE ctid = ANY (samples);
        done := cardinality(samples) < p_budget;
    END IF;
END $$;
