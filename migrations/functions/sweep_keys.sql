CREATE OR REPLACE FUNCTION hookline.sweep_keys(p_now timestamptz, p_age interval, p_budget integer) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '250ms'
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    v_since timestamptz := (SELECT CASE WHEN keys_through < p_now - p_age THEN keys_through ELSE '-infinity' END FROM hookline.retention);
    removed integer;
    newest  timestamptz;
BEGIN
    WITH old AS (
        DELETE FROM hookline.idempotency_keys WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM hookline.idempotency_keys WHERE accepted_at >= v_since AND accepted_at < p_now - p_age
            ORDER BY accepted_at LIMIT p_budget))
        RETURNING accepted_at)
    SELECT count(*), max(accepted_at) INTO removed, newest FROM old;
    UPDATE hookline.retention SET keys_through = newest WHERE removed > 0;
    RETURN hookline.sweep_claims(p_now, p_budget) OR removed = p_budget;
END $$;
