-- The ways in beside the API: inbound sources, and applications' outboxes.

-- +goose Up

-- A source's secret is in hookline.sealed, under the source's id.
CREATE TABLE hookline.sources (
    id         uuid PRIMARY KEY,
    number     bigint GENERATED ALWAYS AS IDENTITY, -- the order of lists
    version    bigint NOT NULL DEFAULT 1,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    tenant     text COLLATE "C" NOT NULL,
    settings   jsonb NOT NULL
);
CREATE INDEX sources_of_tenant ON hookline.sources (tenant, number);

-- Outbox rows from just before they are published until they are known to be
-- deleted: about one batch for each outbox.
CREATE TABLE hookline.outbox_rows (
    outbox     uuid,
    message_id uuid,
    number     bigint NOT NULL,
    stored     boolean NOT NULL DEFAULT false, -- set before its message can disappear
    PRIMARY KEY (outbox, message_id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000, vacuum_truncate = false);

-- A payload is the proof that a row was stored. Whatever deletes payloads first saves that fact.
-- +goose StatementBegin
CREATE FUNCTION hookline.note_stored_outbox_rows() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
BEGIN
    UPDATE hookline.outbox_rows r SET stored = true
    WHERE NOT stored AND (SELECT true FROM hookline.payloads WHERE message_id = r.message_id);
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER note_stored_outbox_rows BEFORE DELETE OR TRUNCATE ON hookline.payloads
    FOR EACH STATEMENT EXECUTE FUNCTION hookline.note_stored_outbox_rows();
