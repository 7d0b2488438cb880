-- Appends a batch: attempts (a_*), then changes, then messages (m_*). The n-th
-- of them all gets position base + n; one that is left out leaves a gap.
--
-- A batch is made of steps, each accepted or refused by itself: attempt n is
-- step n, and changes and messages name their step. A change may depend on an
-- earlier step (`after`). `known` lists the messages that were stored before.
-- An attempt whose latency has no split has -1 for a_hookline_us. It has a timestamp only if
-- it was signed in another second than that of its start: a_signed_after seconds later.
-- A message's channels are joined by commas.
-- No two messages of a batch have the same tenant and key. route_appended explains the rest.
CREATE OR REPLACE FUNCTION hookline.append(
    a_partition smallint[], a_epoch bigint[], a_endpoint uuid[], a_cause bigint[], a_message bigint[], a_message_id uuid[],
    a_number smallint[], a_queued_at timestamptz[], a_started_at timestamptz[], a_duration_us integer[],
    a_status_code smallint[], a_error text[], a_response bytea[], a_result text[], a_due_at timestamptz[],
    a_circuit text[], a_resumed bigint[],
    changes jsonb,
    m_step integer[], m_id uuid[], m_tenant text[], m_type text[], m_timestamp timestamptz[], m_lane bigint[],
    m_traceparent text[], m_key text[], m_fingerprint bytea[], m_ordering_key text[], m_data bytea[],
    check_keys boolean, check_ids boolean,
    p_server timestamptz, t_tenant text[], t_basis bigint[], d_message integer[], d_endpoint uuid[], d_delivers boolean[], d_erred boolean[],
    p_now timestamptz DEFAULT NULL, p_sure boolean DEFAULT false,
    a_type text[] DEFAULT NULL, a_hookline_us bigint[] DEFAULT NULL, a_queue_us bigint[] DEFAULT NULL, a_held_us bigint[] DEFAULT NULL,
    a_earlier_us bigint[] DEFAULT NULL, a_version bigint[] DEFAULT NULL, a_spared smallint[] DEFAULT NULL,
    a_signed_after bigint[] DEFAULT NULL, m_channels text[] DEFAULT NULL,
    OUT base bigint, OUT appended_at timestamptz, OUT refused integer[], OUT reasons text[], OUT known integer[],
    OUT deferred text[], OUT verdict bigint, OUT last_change bigint, OUT server timestamptz)
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
SET lock_timeout = '5s' AS $$
DECLARE
    attempt_count integer := coalesce(cardinality(a_endpoint), 0);
    message_count integer := coalesce(cardinality(m_id), 0);
    message_base  bigint;
    last_at       timestamptz;
    epochs        bigint[];
    ended_rows    tid[];
    settled       integer[];
    conflicts     integer[];
    stale_keys    tid[];
    unknown       text[];
    deleted       text[];
    taken         text[];
    left_out      integer[];
    n             integer;
    change        jsonb;
    reason        text;
BEGIN
    server := pg_postmaster_start_time();
    refused := '{}';
    reasons := '{}';
    known := '{}';
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true); -- accepted means stored
    END IF;

    PERFORM FROM hookline.log_head FOR UPDATE;
    base := nextval('hookline.positions') - 1;
    message_base := base + attempt_count + coalesce(jsonb_array_length(changes), 0);
    PERFORM setval('hookline.positions', message_base + message_count);
    -- The node's clock (p_now) does not jump with this one. The log's time falls only if all clocks say so.
    last_at := (SELECT occurred_at FROM hookline.events ORDER BY position DESC LIMIT 1);
    appended_at := clock_timestamp();
    IF appended_at - p_now NOT BETWEEN '-2s' AND '2s' THEN
        appended_at := greatest(p_now, last_at);
    ELSIF last_at > appended_at THEN
        appended_at := CASE WHEN p_sure AND last_at - appended_at > '2s' THEN hookline.set_back(base + 1, last_at, appended_at) ELSE last_at END;
    END IF;

    IF attempt_count > 0 THEN
        epochs := ARRAY(SELECT epoch FROM hookline.leases ORDER BY partition);

        -- Plain successes, nearly all there is, are settled together; the rest one by one.
        -- unnest in a select list streams, where in FROM it would store each array once more.
        WITH held AS (
            SELECT a.endpoint_id, a.cause, a.message, a.step, b.ctid, b.attempts
            FROM (SELECT unnest(a_partition) AS partition, unnest(a_epoch) AS epoch, unnest(a_endpoint) AS endpoint_id,
                         unnest(a_cause) AS cause, unnest(a_message) AS message, unnest(a_message_id) AS message_id,
                         unnest(a_number) AS number, unnest(a_result) AS result, unnest(a_circuit) AS circuit,
                         generate_series(1, attempt_count) AS step) a,
                 LATERAL (SELECT ctid, attempts FROM hookline.backlog
                          WHERE message = a.message AND endpoint_id = a.endpoint_id AND cause = a.cause
                            AND message_id = a.message_id AND cardinality(attempts) = a.number - 1 FOR UPDATE) b
            WHERE a.result = 'succeeded' AND a.circuit = '' AND epochs[a.partition + 1] = a.epoch
        ), moved AS (
            INSERT INTO hookline.finished
            SELECT endpoint_id, cause, message, 'succeeded', attempts || (base + step) FROM held)
        SELECT coalesce(array_agg(ctid), '{}'), coalesce(array_agg(step), '{}') INTO ended_rows, settled FROM held;
        DELETE FROM hookline.backlog WHERE ctid = ANY (ended_rows);

        IF cardinality(settled) < attempt_count THEN
            FOR n IN SELECT generate_series(1, attempt_count) EXCEPT SELECT unnest(settled) ORDER BY 1 LOOP
                reason := NULL;
                IF epochs[a_partition[n] + 1] <> a_epoch[n]
                   AND NOT EXISTS (SELECT FROM hookline.finishing WHERE endpoint_id = a_endpoint[n] AND epoch = a_epoch[n]) THEN
                    reason := 'fenced';
                ELSIF NOT hookline.settle(base + n, a_endpoint[n], a_cause[n], a_message[n], a_message_id[n], a_number[n],
                                          a_result[n]::hookline.delivery_status, a_due_at[n]) THEN
                    reason := 'repeat';
                ELSIF a_circuit[n] <> '' THEN
                    PERFORM FROM hookline.endpoints WHERE id = a_endpoint[n] AND resumed = a_resumed[n];
                    IF NOT FOUND THEN
                        a_circuit[n] := ''; -- the circuit was reset meanwhile
                    END IF;
                END IF;
                IF reason IS NOT NULL THEN
                    refused := refused || n;
                    reasons := reasons || reason;
                END IF;
            END LOOP;
        END IF;

        INSERT INTO hookline.events (position, occurred_at, id, kind, endpoint_id, cause, message, queued_at, started_at,
                                     due_at, duration_us, result, number, status_code, error, data,
                                     type, hookline_us, queue_us, held_us, earlier_us, endpoint_version, spared, timestamp)
        SELECT base + step, appended_at, message_id, 'attempt.finished', endpoint_id, cause, message, queued_at, started_at,
               CASE WHEN result = 'pending' THEN due_at END, duration_us,
               CASE result WHEN 'succeeded' THEN 'succeeded' ELSE result::hookline.delivery_status END, number,
               nullif(status_code, 0), nullif(error, ''), nullif(circuit, '')::jsonb,
               type, nullif(hookline_us, -1), nullif(queue_us, 0), nullif(held_us, 0), nullif(earlier_us, 0), version, nullif(spared, 0),
               started_at + nullif(signed_after, 0) * interval '1 second'
        FROM (SELECT unnest(a_endpoint) AS endpoint_id, unnest(a_cause) AS cause, unnest(a_message) AS message,
                     unnest(a_message_id) AS message_id, unnest(a_number) AS number, unnest(a_queued_at) AS queued_at,
                     unnest(a_started_at) AS started_at, unnest(a_duration_us) AS duration_us,
                     unnest(a_status_code) AS status_code, unnest(a_error) AS error, unnest(a_result) AS result,
                     unnest(a_due_at) AS due_at, unnest(a_circuit) AS circuit, unnest(a_type) AS type,
                     unnest(a_hookline_us) AS hookline_us, unnest(a_queue_us) AS queue_us, unnest(a_held_us) AS held_us,
                     unnest(a_earlier_us) AS earlier_us, unnest(a_version) AS version, unnest(a_spared) AS spared,
                     unnest(a_signed_after) AS signed_after, generate_series(1, attempt_count) AS step) a
        WHERE step <> ALL (refused);
        IF ''::bytea <> ANY (a_response) THEN
            INSERT INTO hookline.responses
            SELECT message, base + step, response
            FROM (SELECT unnest(a_message) AS message, unnest(a_message_id) AS message_id, unnest(a_response) AS response,
                         generate_series(1, attempt_count) AS step) a
            WHERE CASE WHEN response <> '' AND step <> ALL (refused) THEN -- not for a message that was erased meanwhile
                (SELECT data IS NOT NULL FROM hookline.payloads WHERE message_id = a.message_id) END;
        END IF;
    END IF;

    FOR n IN 1 .. coalesce(jsonb_array_length(changes), 0) LOOP
        change := changes -> (n - 1);
        reason := reasons[array_position(refused, (change ->> 'after')::integer)];
        -- That the change before it was stored by an earlier try does not say that this one was.
        IF reason IS NULL OR (reason = 'repeat' AND (change ->> 'after')::integer > attempt_count) THEN
            reason := hookline.apply_change(base + attempt_count + n, appended_at, change);
        END IF;
        IF reason IS NOT NULL THEN
            refused := refused || (change ->> 'step')::integer;
            reasons := reasons || reason;
        END IF;
    END LOOP;

    IF message_count = 0 THEN
        RETURN;
    END IF;
    unknown := ARRAY(SELECT tenant FROM unnest(t_tenant) AS tenant WHERE (SELECT true FROM hookline.tenants WHERE id = tenant COLLATE "C") IS NULL);
    IF cardinality(unknown) > 0 THEN
        deleted := ARRAY(SELECT tenant FROM hookline.deleted_tenants WHERE tenant = ANY (unknown));
        taken := ARRAY(SELECT tenant FROM unnest(unknown) AS tenant WHERE (SELECT true FROM hookline.tenants WHERE external_id = tenant COLLATE "C"));
    END IF;
    IF cardinality(deleted) > 0 OR cardinality(taken) > 0 THEN
        SELECT refused || array_agg(step), reasons || array_agg(CASE WHEN gone THEN 'tenant_deleted' ELSE 'not_tenants_id' END) INTO refused, reasons
        FROM (SELECT step, bool_or(tenant = ANY (deleted)) AS gone FROM unnest(m_step, m_tenant) AS m (step, tenant)
              WHERE tenant = ANY (deleted || taken) GROUP BY step) steps;
    END IF;
    IF check_ids THEN
        known := ARRAY(
            SELECT m.index FROM unnest(m_id) WITH ORDINALITY AS m (id, index),
                 LATERAL (SELECT FROM hookline.payloads WHERE message_id = m.id LIMIT 1) p);
    END IF;
    IF check_keys THEN
        -- A key from before its tenant's deletion counts for nothing, and makes way.
        SELECT known || array_agg(m.index::integer) FILTER (WHERE NOT k.stale),
               array_agg(DISTINCT m.step) FILTER (WHERE NOT k.stale AND k.fingerprint <> m.fingerprint),
               array_agg(k.row_id) FILTER (WHERE k.stale)
        INTO known, conflicts, stale_keys
        FROM unnest(m_step, m_tenant, m_key, m_fingerprint) WITH ORDINALITY AS m (step, tenant, key, fingerprint, index),
             LATERAL (SELECT row_id, fingerprint, position < hookline.tenant_floor(m.tenant) AS stale
                      FROM hookline.find_key(m.tenant, m.key) LIMIT 1) k
        WHERE m.key <> '' AND m.step <> ALL (refused);
        IF stale_keys IS NOT NULL THEN
            DELETE FROM hookline.idempotency_keys WHERE ctid = ANY (stale_keys);
        END IF;
        IF conflicts IS NOT NULL THEN
            refused := refused || conflicts;
            reasons := reasons || array_fill('idempotency'::text, ARRAY[cardinality(conflicts)]);
        END IF;
        INSERT INTO hookline.idempotency_keys
        SELECT tenant, key, id, timestamp, appended_at, fingerprint, message_base + index
        FROM unnest(m_step, m_tenant, m_key, m_id, m_timestamp, m_fingerprint)
             WITH ORDINALITY AS m (step, tenant, key, id, timestamp, fingerprint, index)
        WHERE key <> '' AND step <> ALL (refused) AND index <> ALL (known);
    END IF;

    left_out := known;
    IF cardinality(refused) > 0 THEN
        left_out := known || ARRAY(SELECT index::integer FROM unnest(m_step) WITH ORDINALITY AS m (step, index) WHERE step = ANY (refused));
    END IF;
    IF cardinality(unknown) > 0 THEN
        INSERT INTO hookline.tenants (id, created_at, updated_at)
        SELECT tenant, appended_at, appended_at FROM unnest(m_tenant) WITH ORDINALITY AS m (tenant, index)
        WHERE tenant = ANY (unknown) AND index <> ALL (left_out) GROUP BY tenant ORDER BY min(index)
        ON CONFLICT (id) DO NOTHING;
    END IF;
    INSERT INTO hookline.events (position, occurred_at, id, kind, tenant, type, traceparent, timestamp, lane, channels)
    SELECT message_base + index, appended_at, id, 'message.published', tenant, type, nullif(traceparent, ''), timestamp, lane,
           string_to_array(nullif(channels, ''), ',')
    FROM (SELECT unnest(m_id) AS id, unnest(m_tenant) AS tenant, unnest(m_type) AS type, unnest(m_traceparent) AS traceparent,
                 unnest(m_timestamp) AS timestamp, unnest(m_lane) AS lane, unnest(m_channels) AS channels,
                 generate_series(1, message_count) AS index) m
    WHERE index <> ALL (left_out);
    INSERT INTO hookline.payloads
    SELECT id, message_base + index, nullif(key, ''), nullif(ordering_key, ''), data
    FROM (SELECT unnest(m_id) AS id, unnest(m_key) AS key, unnest(m_ordering_key) AS ordering_key,
                 unnest(m_data) AS data, generate_series(1, message_count) AS index) m
    WHERE index <> ALL (left_out);
    SELECT * INTO deferred, verdict, last_change, server FROM hookline.route_appended(
        message_base, appended_at, left_out, m_id, m_tenant, m_lane, p_server, t_tenant, t_basis, d_message, d_endpoint, d_delivers, d_erred);
END $$;
