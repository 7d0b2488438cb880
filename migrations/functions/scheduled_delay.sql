-- The delay that its endpoint's present schedule puts after a failed attempt, without jitter.
-- A delivery that has outlived a shortened schedule gets the last delay once more.
CREATE OR REPLACE FUNCTION hookline.scheduled_delay(p_endpoint uuid, p_step integer) RETURNS interval
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET jit = off AS $$
DECLARE
    schedule jsonb := (SELECT settings #> '{retry,schedule}' FROM hookline.endpoints WHERE id = p_endpoint);
BEGIN
    -- Go's "1h30m0.5s" is an interval once its units stand apart.
    RETURN regexp_replace(coalesce(schedule ->> (greatest(p_step, 1) - 1), schedule ->> -1, '0s'), '[a-z]+', ' \& ', 'g')::interval;
END $$;
