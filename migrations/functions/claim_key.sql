-- Returns the claim on a key, which is the one offered unless there is one already.
-- There is no row if that would take the tenant's tokens past the limit.
CREATE OR REPLACE FUNCTION hookline.claim_key(
    p_tenant text, p_key bytea, p_by_token boolean, p_limit integer, p_now timestamptz, p_expires_at timestamptz, p_id uuid, p_sealed bytea)
RETURNS TABLE (claim uuid, terms bytea)
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off SET lock_timeout = '5s' AS $$
BEGIN
    PERFORM hookline.sweep_claims(p_now, 10); -- where everything is kept, retention does not run
    IF p_by_token AND (SELECT true FROM hookline.claims WHERE tenant BETWEEN p_tenant AND p_tenant AND by_token AND expires_at > p_now
                       ORDER BY tenant, expires_at OFFSET p_limit - 1 LIMIT 1) THEN
        UPDATE hookline.claims SET tries = tries + 1 WHERE tenant = p_tenant AND key = p_key RETURNING id INTO claim;
    ELSE
        INSERT INTO hookline.claims AS c (tenant, key, id, by_token, expires_at) VALUES (p_tenant, p_key, p_id, p_by_token, p_expires_at)
        ON CONFLICT (tenant, key) DO UPDATE SET tries = c.tries + 1 RETURNING id INTO claim;
    END IF;
    IF claim = p_id THEN
        INSERT INTO hookline.sealed VALUES (p_id, p_id, p_sealed);
    END IF;
    RETURN QUERY SELECT id, bytes FROM hookline.sealed WHERE id = claim;
END $$;
