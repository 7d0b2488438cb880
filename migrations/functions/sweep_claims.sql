-- Removes expired claims, and returns whether there may be more.
CREATE OR REPLACE FUNCTION hookline.sweep_claims(p_now timestamptz, p_budget integer) RETURNS boolean
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    expired uuid[] := ARRAY(SELECT id FROM hookline.claims WHERE expires_at <= p_now ORDER BY expires_at LIMIT p_budget FOR UPDATE SKIP LOCKED);
BEGIN
    DELETE FROM hookline.claims WHERE id = ANY (expired);
    DELETE FROM hookline.sealed WHERE id = ANY (expired);
    RETURN cardinality(expired) = p_budget;
END $$;
