-- The positions of a period that the stored statistics of a tenant do not cover. While a deleted tenant is being
-- removed its rows still count it. Then `stored` is false, and all of its successor's come from the log.
CREATE OR REPLACE FUNCTION hookline.stats_tail(p_tenant text, p_since timestamptz, p_until timestamptz,
    OUT stored boolean, OUT first bigint, OUT last bigint)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET jit = off AS $$
DECLARE
    tenant_floor bigint := hookline.tenant_floor(p_tenant);
BEGIN
    stored := NOT EXISTS (SELECT FROM hookline.tasks WHERE position = tenant_floor AND NOT done);
    first := greatest(CASE WHEN stored THEN (SELECT through + 1 FROM hookline.stats_offset) ELSE tenant_floor END, hookline.position_at(p_since));
    last := hookline.position_at(p_until) - 1;
END $$;
