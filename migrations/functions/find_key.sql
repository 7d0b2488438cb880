-- The record of an idempotency key, also if its message was erased. Postgres inlines it into the caller's query.
CREATE OR REPLACE FUNCTION hookline.find_key(p_tenant text, p_key text)
RETURNS TABLE (row_id tid, message_id uuid, "timestamp" timestamptz, fingerprint bytea, "position" bigint) LANGUAGE sql STABLE AS $$
    SELECT ctid, message_id, timestamp, fingerprint, position FROM hookline.idempotency_keys WHERE tenant = p_tenant AND key = p_key
    UNION ALL
    SELECT ctid, message_id, timestamp, fingerprint, position FROM hookline.idempotency_keys
    WHERE tenant = p_tenant AND key = hookline.hashed_key(p_key)
    LIMIT 1
$$;
