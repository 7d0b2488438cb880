-- The projections as a fold over the facts, written apart from the functions
-- that keep them up to date, so that each can check the other.
--
-- The facts are the events and the verdicts, and what retention carries over
-- from those that it removes: endpoint_snapshots and carried_facts.

-- +goose Up

CREATE INDEX events_with_circuit ON hookline.events (endpoint_id, position) WHERE result IS NOT NULL AND data IS NOT NULL;

-- An endpoint as its events up to `through` left it. The fold goes on from there.
CREATE TABLE hookline.endpoint_snapshots (
    id           uuid PRIMARY KEY,
    through      bigint NOT NULL,
    created      bigint NOT NULL,
    version      bigint NOT NULL,
    resumed      bigint NOT NULL,
    created_at   timestamptz NOT NULL,
    updated_at   timestamptz NOT NULL,
    details      uuid NOT NULL,
    tenant       text COLLATE "C" NOT NULL,
    settings     jsonb NOT NULL,
    circuit      jsonb NOT NULL,
    last_success timestamptz
);
CREATE INDEX snapshots_of_deleted ON hookline.endpoint_snapshots (id) WHERE settings ->> 'status' = 'deleted';

-- One endpoint as of a position; no row if it did not exist. last_success is only the snapshot's.
-- +goose StatementBegin
CREATE FUNCTION hookline.fold_endpoint(p_id uuid, p_through bigint) RETURNS SETOF hookline.endpoint_snapshots
LANGUAGE plpgsql STABLE ROWS 1
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
DECLARE
    state  hookline.endpoint_snapshots;
    change record;
BEGIN
    SELECT * INTO state FROM hookline.endpoint_snapshots WHERE id = p_id;
    FOR change IN
        SELECT position, occurred_at, kind, tenant, data FROM hookline.events
        WHERE kind > 'attempt.finished' AND endpoint_id BETWEEN p_id AND p_id AND data ? 'settings'
          AND position > coalesce(state.through, 0) AND position <= p_through
        ORDER BY endpoint_id, position
    LOOP
        IF change.kind = 'endpoint.created' THEN
            state.id := p_id;
            state.tenant := change.tenant;
            state.created := change.position;
            state.created_at := change.occurred_at;
        END IF;
        IF change.kind = 'endpoint.created' OR change.data ? 'circuit' THEN
            state.resumed := change.position;
            state.circuit := coalesce(change.data -> 'circuit', '{}');
        END IF;
        state.version := change.position;
        state.updated_at := change.occurred_at;
        state.settings := change.data -> 'settings';
        state.details := change.data ->> 'details';
    END LOOP;
    IF state.id IS NOT NULL THEN
        state.circuit := coalesce((
            SELECT data FROM hookline.events
            WHERE result IS NOT NULL AND data IS NOT NULL AND endpoint_id BETWEEN p_id AND p_id
              AND position > greatest(state.through, state.resumed) AND position <= p_through
            ORDER BY endpoint_id DESC, position DESC LIMIT 1), state.circuit);
        state.through := greatest(state.through, p_through);
        RETURN NEXT state;
    END IF;
END $$;
-- +goose StatementEnd

CREATE VIEW hookline.folded_endpoints AS
    SELECT e.* FROM (
        SELECT id FROM hookline.endpoint_snapshots
        UNION
        SELECT endpoint_id FROM hookline.events WHERE kind > 'attempt.finished' AND kind = 'endpoint.created') known,
        hookline.fold_endpoint(known.id, 9223372036854775807) e;

CREATE VIEW hookline.folded_tasks AS
    SELECT e.position, e.kind, e.endpoint_id,
           CASE e.kind WHEN 'endpoint.deleted' THEN 0 ELSE (e.data ->> 'first_cause')::bigint END AS first_cause,
           CASE e.kind WHEN 'endpoint.deleted' THEN e.position ELSE (e.data ->> 'last_cause')::bigint END AS last_cause,
           (e.data ->> 'message')::bigint AS message,
           coalesce(steps.progress, 0) AS progress, coalesce(steps.queued, 0) AS queued,
           coalesce(steps.skipped, 0) AS skipped, coalesce(steps.done, false) AS done
    FROM hookline.events e
    LEFT JOIN (
        SELECT task, max(progress) AS progress, sum(cardinality(messages) + named) FILTER (WHERE NOT cancels) AS queued,
               sum(skipped) AS skipped, bool_or(done) AS done
        FROM hookline.verdicts WHERE task IS NOT NULL GROUP BY task) steps ON steps.task = e.position
    WHERE e.kind > 'attempt.finished' AND e.kind IN (
        'endpoint.deleted', 'replay.requested', 'replay.cancelled', 'message.erased', 'backlog.expired', 'tenant.deleted');

-- In this order a later fact about one attempt count overrules an earlier one's due time.
CREATE TYPE hookline.delivery_fact AS ENUM ('created', 'attempted', 'hastened', 'cancelled');

-- What the verdicts say, one row for each delivery that they name. `moment` is
-- when a replay's delivery was queued, or when a hastened one became due.
CREATE VIEW hookline.verdict_facts AS
    SELECT v.number, f.* FROM hookline.verdicts v, LATERAL (
        SELECT message, endpoint_id, cause, (CASE WHEN v.cancels THEN 'cancelled' ELSE 'created' END)::hookline.delivery_fact AS fact,
               v.queued_at AS moment, 0 AS attempts
        FROM unnest(v.messages, v.endpoint_ids, v.causes) AS d (message, endpoint_id, cause)
        UNION ALL
        SELECT message, endpoint_id, cause, 'hastened', v.decided_at, attempts
        FROM jsonb_to_recordset(v.hastened) AS h (message bigint, endpoint_id uuid, cause bigint, attempts integer)) f;

-- The facts of removed verdicts whose message is still there. They go with the message.
CREATE TABLE hookline.carried_facts (
    message     bigint NOT NULL,
    endpoint_id uuid NOT NULL,
    cause       bigint NOT NULL,
    fact        hookline.delivery_fact NOT NULL,
    moment      timestamptz,
    attempts    integer NOT NULL
);
CREATE INDEX carried_facts_of_message ON hookline.carried_facts (message);
