-- Removes a message's data, keys and responses. Hashes stay, so that a repeat is still known as one.
CREATE OR REPLACE FUNCTION hookline.erase_message(p_tenant text, p_id uuid, p_position bigint) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    UPDATE hookline.idempotency_keys SET key = hookline.hashed_key(key)
    WHERE tenant = p_tenant COLLATE "C" AND key = (SELECT idempotency_key FROM hookline.payloads WHERE message_id = p_id) AND message_id = p_id;
    UPDATE hookline.payloads SET data = NULL, idempotency_key = NULL, ordering_key = NULL WHERE message_id = p_id;
    DELETE FROM hookline.responses WHERE message = p_position;
END $$;
