-- Hookline's outbox. It needs no extension or superuser, and can be applied again.

DO $$
BEGIN
    IF to_regnamespace('hookline_outbox') IS NULL THEN
        CREATE SCHEMA hookline_outbox;
    END IF;
    -- Not IF NOT EXISTS, which would lock the table against writers.
    IF to_regclass('hookline_outbox.messages') IS NOT NULL THEN
        RETURN;
    END IF;

    -- Nothing that a caller passes can break a constraint. Hookline parks what it cannot send.
    CREATE TABLE hookline_outbox.messages (
        number          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        id              uuid NOT NULL DEFAULT pg_catalog.gen_random_uuid(),
        created_at      timestamptz NOT NULL DEFAULT pg_catalog.clock_timestamp(),
        tenant          text,
        type            text,
        data            text,
        idempotency_key text,
        ordering_key    text,
        traceparent     text,
        parked_reason   text
    ) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000, vacuum_truncate = false);
    CREATE INDEX messages_waiting ON hookline_outbox.messages (number) WHERE parked_reason IS NULL;

    -- The Hookline process that drains locks this row.
    CREATE TABLE IF NOT EXISTS hookline_outbox.identity (
        only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
        id       uuid NOT NULL DEFAULT pg_catalog.gen_random_uuid(),
        salt     uuid NOT NULL DEFAULT pg_catalog.gen_random_uuid()
    );
    INSERT INTO hookline_outbox.identity DEFAULT VALUES ON CONFLICT DO NOTHING;
END $$;

CREATE OR REPLACE FUNCTION hookline_outbox.publish(
    tenant text, type text, data text,
    idempotency_key text DEFAULT NULL, ordering_key text DEFAULT NULL, traceparent text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO hookline_outbox.messages (tenant, type, data, idempotency_key, ordering_key, traceparent)
    VALUES (tenant, type, data::text, idempotency_key, ordering_key, traceparent);
END $$;

CREATE OR REPLACE FUNCTION hookline_outbox.publish(
    tenant text, type text, data json,
    idempotency_key text DEFAULT NULL, ordering_key text DEFAULT NULL, traceparent text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO hookline_outbox.messages (tenant, type, data, idempotency_key, ordering_key, traceparent)
    VALUES (tenant, type, data::text, idempotency_key, ordering_key, traceparent);
END $$;

CREATE OR REPLACE FUNCTION hookline_outbox.publish(
    tenant text, type text, data jsonb,
    idempotency_key text DEFAULT NULL, ordering_key text DEFAULT NULL, traceparent text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO hookline_outbox.messages (tenant, type, data, idempotency_key, ordering_key, traceparent)
    VALUES (tenant, type, data::text, idempotency_key, ordering_key, traceparent);
END $$;

-- The ordering key for a watched row: its primary key or, if that may not be shown or does not fit, a salted hash.
CREATE OR REPLACE FUNCTION hookline_outbox.row_key(key text, listed boolean) RETURNS text
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF listed AND octet_length(key) BETWEEN 1 AND 255 AND key COLLATE "C" !~ E'[\\x01-\\x1f\\x7f-\\x9f]' THEN
        RETURN key;
    END IF;
    RETURN encode(sha256(convert_to((SELECT salt FROM hookline_outbox.identity) || key, 'SQL_ASCII')), 'hex');
END $$;

-- How Hookline reads text, so that a value with no UTF-8 form fails alone and not with its batch.
CREATE OR REPLACE FUNCTION hookline_outbox.utf8(value text) RETURNS bytea
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN convert_to(value, 'UTF8');
EXCEPTION WHEN character_not_in_repertoire OR untranslatable_character THEN
    RETURN decode('ff', 'hex');
END $$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA hookline_outbox FROM PUBLIC;

GRANT USAGE ON SCHEMA hookline_outbox TO "released_drainer";
GRANT SELECT, DELETE, UPDATE (parked_reason) ON hookline_outbox.messages TO "released_drainer";
GRANT SELECT (id), UPDATE (only_row) ON hookline_outbox.identity TO "released_drainer";
GRANT EXECUTE ON FUNCTION hookline_outbox.utf8(text) TO "released_drainer";
