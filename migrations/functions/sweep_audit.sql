-- Removes the entries from before a time, and returns whether there may be more.
CREATE OR REPLACE FUNCTION hookline.sweep_audit(p_before timestamptz, p_budget integer) RETURNS boolean
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off AS $$
DECLARE
    old bigint[] := ARRAY(SELECT number FROM hookline.audit WHERE occurred_at < p_before ORDER BY occurred_at, number LIMIT p_budget);
BEGIN
    IF cardinality(old) > 0 THEN
        DELETE FROM hookline.audit WHERE number = ANY (old);
    END IF;
    RETURN cardinality(old) = p_budget;
END $$;
