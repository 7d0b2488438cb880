-- Removes those of the candidates that have no pending delivery, until the budget
-- of rows is spent, and returns how many candidates it has dealt with. Their
-- attempts beyond p_passed stay, as the history of their endpoints.
CREATE OR REPLACE FUNCTION hookline.remove_messages(p_candidates bigint[], p_passed bigint, p_budget integer) RETURNS integer
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
DECLARE
    dealt     integer := cardinality(p_candidates);
    candidate record;
    messages  bigint[] := '{}';
    ids       uuid[] := '{}';
    passed    bigint[];
    replayed  bigint[];
BEGIN
    FOR candidate IN
        SELECT c.index, c.message, m.id,
               1 + (SELECT count(*) FROM hookline.finished WHERE message = c.message)
                 + coalesce((SELECT pg_column_size(data) / 2000 FROM hookline.payloads WHERE message_id = m.id), 0) AS rows
        FROM unnest(p_candidates) WITH ORDINALITY AS c (message, index),
             LATERAL (SELECT id FROM hookline.events WHERE position = c.message LIMIT 1) m
        WHERE c.message IS NOT NULL AND (
            SELECT true FROM hookline.backlog WHERE message = ANY (ARRAY[c.message]) ORDER BY message LIMIT 1) IS NULL
    LOOP
        messages := messages || candidate.message;
        ids := ids || candidate.id;
        p_budget := p_budget - candidate.rows;
        IF p_budget <= 0 THEN
            dealt := candidate.index;
            EXIT;
        END IF;
    END LOOP;
    IF cardinality(messages) > 0 THEN
        -- Deliveries go first: without its delivery a late attempt is refused, and stores no response.
        WITH removed AS (DELETE FROM hookline.finished WHERE message = ANY (messages) RETURNING cause, message, attempts)
        SELECT ARRAY(SELECT attempt FROM removed, unnest(attempts) AS attempt WHERE attempt <= p_passed),
               ARRAY(SELECT cause FROM removed WHERE cause <> message AND cause <= p_passed) INTO passed, replayed;
        PERFORM hookline.forget_replays(replayed);
        DELETE FROM hookline.payloads WHERE message_id = ANY (ids);
        DELETE FROM hookline.responses WHERE message = ANY (messages);
        DELETE FROM hookline.carried_facts WHERE message = ANY (messages);
        DELETE FROM hookline.events WHERE position = ANY (messages || passed);
    END IF;
    RETURN dealt;
END $$;
