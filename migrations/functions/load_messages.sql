-- A tenant's messages by position, in the order asked for, as far as the budget of bytes goes; always the first.
CREATE OR REPLACE FUNCTION hookline.load_messages(p_tenant text, p_positions bigint[], p_budget bigint)
RETURNS TABLE ("position" bigint, id uuid, tenant text, type text, "timestamp" timestamptz, accepted_at timestamptz,
               traceparent text, channels text[], ordering_key text, data bytea)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
        SELECT position, id, tenant COLLATE "default", type COLLATE "default", timestamp, occurred_at, coalesce(traceparent, ''),
               channels, coalesce(ordering_key, ''), data
        FROM (SELECT e.*, p.*, sum(length(p.data)) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
              FROM unnest(p_positions) AS wanted (position),
                   LATERAL (SELECT position, id, tenant, type, timestamp, occurred_at, traceparent, channels FROM hookline.events
                            WHERE position = wanted.position LIMIT 1) e,
                   LATERAL (SELECT ordering_key, data FROM hookline.payloads WHERE message_id = e.id AND data IS NOT NULL LIMIT 1) p
              WHERE e.tenant = p_tenant) m
        WHERE coalesce(bytes_before, 0) < p_budget;
END $$;
