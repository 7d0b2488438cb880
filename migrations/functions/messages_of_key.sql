-- Of a tenant's next p_limit messages, those that have an erasure's ordering key. If there may be more, the last that
-- was looked at comes too, with ends_scan, and without bytes unless it has the key. Postgres inlines it, and the caller turns sorting off.
CREATE OR REPLACE FUNCTION hookline.messages_of_key(p_tenant text, p_erasure jsonb, p_after bigint, p_before bigint, p_limit integer)
RETURNS TABLE ("position" bigint, id uuid, bytes integer, ends_scan boolean) LANGUAGE sql STABLE AS $$
    SELECT * FROM (
        SELECT m.position, m.id, CASE WHEN m.lane = (p_erasure ->> 'lane')::bigint THEN (
                   SELECT pg_column_size(data) FROM hookline.payloads
                   WHERE message_id = m.id AND encode(sha256(convert_to(ordering_key, 'UTF8')), 'hex') = p_erasure ->> 'key_hash') END AS bytes,
               row_number() OVER (ROWS CURRENT ROW) = p_limit AS ends_scan
        FROM (SELECT e.position, e.id, e.lane FROM hookline.events e
              WHERE kind = 'message.published' AND tenant = ANY (ARRAY[p_tenant COLLATE "C"])
                AND e.position > greatest(p_after, (SELECT hookline.tenant_floor(p_tenant))) AND e.position < p_before
              ORDER BY tenant, e.position LIMIT p_limit) m) judged
    WHERE bytes IS NOT NULL OR ends_scan
$$;
