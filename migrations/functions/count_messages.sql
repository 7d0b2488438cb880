-- For each of some tenants, how many messages it has after a position. Its notices do not count: see engine.IsNotice.
CREATE OR REPLACE FUNCTION hookline.count_messages(p_tenants text[], p_after bigint) RETURNS bigint[]
LANGUAGE plpgsql STABLE STRICT
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
BEGIN
    RETURN ARRAY(
        SELECT (SELECT count(*) FROM (
            SELECT FROM hookline.events WHERE kind = 'message.published' AND tenant = ANY (ARRAY[wanted]) AND position > p_after
              AND get_byte(uuid_send(id), 6) >> 4 <> 8
            ORDER BY tenant, position) messages)
        FROM unnest(p_tenants) AS wanted);
END $$;
