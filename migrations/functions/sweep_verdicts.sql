-- Passes over the next verdicts that are older than p_age and speak only of events
-- that were passed, and returns whether there may be more. The last one numbers
-- the next, and stays. One that is dated ahead holds nothing up.
CREATE OR REPLACE FUNCTION hookline.sweep_verdicts(p_now timestamptz, p_age interval, p_budget integer) RETURNS boolean
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    passed    hookline.retention := (SELECT r FROM hookline.retention r);
    verdict   record;
    v_through bigint := passed.verdict;
    room      integer := p_budget;
BEGIN
    FOR verdict IN
        SELECT number, through, decided_at, cancels, messages FROM hookline.verdicts WHERE number > passed.verdict ORDER BY number LIMIT p_budget
    LOOP
        EXIT WHEN room <= 0 OR verdict.decided_at BETWEEN p_now - p_age AND greatest(p_now, clock_timestamp()) + interval '2s'
            OR verdict.through > passed.position;
        IF v_through = passed.verdict THEN
            IF hookline.begin_removal() <> passed THEN
                RETURN true;
            END IF;
        END IF;
        room := room - 1 - cardinality(verdict.messages);
        IF verdict.cancels AND cardinality(verdict.messages) > 0 THEN
            room := 0;
            EXIT WHEN hookline.remove_messages(verdict.messages, passed.position, p_budget) < cardinality(verdict.messages);
        END IF;
        v_through := verdict.number;
    END LOOP;
    IF v_through > passed.verdict THEN
        INSERT INTO hookline.carried_facts
        SELECT message, endpoint_id, cause, fact, moment, attempts FROM hookline.verdict_facts f
        WHERE number > passed.verdict AND number <= v_through AND (SELECT true FROM hookline.events WHERE position = f.message);
        DELETE FROM hookline.verdicts WHERE number BETWEEN passed.verdict AND v_through
            AND number < (SELECT number FROM hookline.verdicts ORDER BY number DESC LIMIT 1);
        UPDATE hookline.retention SET verdict = v_through;
    END IF;
    RETURN room <= 0;
END $$;
