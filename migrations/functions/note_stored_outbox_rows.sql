-- A payload is the proof that a row was stored. Whatever deletes payloads first saves that fact.
CREATE OR REPLACE FUNCTION hookline.note_stored_outbox_rows() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    UPDATE hookline.outbox_rows r SET stored = true
    WHERE NOT stored AND (SELECT true FROM hookline.payloads WHERE message_id = r.message_id);
    RETURN NULL;
END $$;
