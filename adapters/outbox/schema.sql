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
        parked_reason   text,
        channels        text[]
    ) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000, vacuum_truncate = false);
    CREATE INDEX messages_waiting ON hookline_outbox.messages (number) WHERE parked_reason IS NULL;

    -- The Hookline process that drains locks this row. Its installation replaces the id with one that only it knows.
    CREATE TABLE IF NOT EXISTS hookline_outbox.identity (
        only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
        id       uuid NOT NULL DEFAULT pg_catalog.gen_random_uuid(),
        salt     uuid NOT NULL DEFAULT pg_catalog.gen_random_uuid()
    );
END $$;

-- A table of the first release gains a column. Writers queue behind a wait for its lock, so each wait is short.
DO $$
DECLARE
    patience text := current_setting('lock_timeout');
BEGIN
    FOR try IN 1 .. 5 LOOP
        IF EXISTS (SELECT FROM pg_catalog.pg_attribute WHERE attrelid = 'hookline_outbox.messages'::regclass AND attname = 'channels') THEN
            RETURN;
        END IF;
        BEGIN
            PERFORM set_config('lock_timeout', '100ms', true);
            ALTER TABLE hookline_outbox.messages ADD COLUMN IF NOT EXISTS channels text[];
            PERFORM set_config('lock_timeout', patience, true);
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            PERFORM pg_sleep(0.1);
        END;
    END LOOP;
    RAISE WARNING 'a long transaction uses hookline_outbox.messages: to publish with channels, apply this script again once it has ended';
END $$;

INSERT INTO hookline_outbox.identity (id) SELECT {{trusted "pg_catalog.gen_random_uuid()"}} WHERE NOT EXISTS (SELECT FROM hookline_outbox.identity);

-- Numbering a row changes what lastval() returns. This sequence carries the writer's own value back to it.
CREATE SEQUENCE IF NOT EXISTS hookline_outbox.writers_lastval MINVALUE -9223372036854775808 CYCLE;
GRANT SELECT ON SEQUENCE hookline_outbox.writers_lastval TO PUBLIC;

-- How publish and the triggers add a row.
CREATE OR REPLACE FUNCTION hookline_outbox.put(
    tenant text, type text, data text, idempotency_key text, ordering_key text, traceparent text, parked_reason text,
    channels text[] DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    writers bigint;
BEGIN
    BEGIN
        writers := lastval();
    EXCEPTION
        WHEN object_not_in_prerequisite_state THEN writers := 0;
        WHEN insufficient_privilege THEN NULL;
    END;
    IF channels IS NULL THEN -- which works without that column
        INSERT INTO hookline_outbox.messages (id, tenant, type, data, idempotency_key, ordering_key, traceparent, parked_reason)
        VALUES ({{trusted "gen_random_uuid()"}}, tenant, type, data, idempotency_key, ordering_key, traceparent, parked_reason);
    ELSE
        INSERT INTO hookline_outbox.messages (id, tenant, type, data, idempotency_key, ordering_key, traceparent, channels)
        VALUES ({{trusted "gen_random_uuid()"}}, tenant, type, data, idempotency_key, ordering_key, traceparent, channels);
    END IF;
    IF writers IS NULL OR writers::text = current_setting('hookline_outbox.lastval_lost', true) THEN
        -- This role may not read the writer's sequence. lastval() then fails for the writer, where 0 would mislead it.
        PERFORM set_config('hookline_outbox.lastval_lost', lastval()::text, false);
    ELSE
        PERFORM nextval('hookline_outbox.writers_lastval'), setval('hookline_outbox.writers_lastval', writers);
    END IF;
END $$;
{{range .DataTypes}}
CREATE OR REPLACE FUNCTION hookline_outbox.publish(
    tenant text, type text, data {{.}},
    idempotency_key text DEFAULT NULL, ordering_key text DEFAULT NULL, traceparent text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    hookline_version CONSTANT int := {{$.Version}};
BEGIN
    PERFORM hookline_outbox.put(tenant, type, data::text, idempotency_key, ordering_key, traceparent, NULL);
END $$;

CREATE OR REPLACE FUNCTION hookline_outbox.publish(
    tenant text, type text, data {{.}}, channels text[],
    idempotency_key text DEFAULT NULL, ordering_key text DEFAULT NULL, traceparent text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    hookline_version CONSTANT int := {{$.Version}};
BEGIN
    PERFORM hookline_outbox.put(tenant, type, data::text, idempotency_key, ordering_key, traceparent, NULL, channels);
END $$;
{{end}}
-- The ordering key for a watched row: its primary key or, if that may not be shown or does not fit, a salted hash.
CREATE OR REPLACE FUNCTION hookline_outbox.row_key(key text, listed boolean) RETURNS text
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF listed AND octet_length(key) BETWEEN 1 AND 255 AND key COLLATE "C" !~ E'[\\x01-\\x1f\\x7f-\\x9f]' THEN
        RETURN key;
    END IF;
    RETURN encode(sha256(convert_to((SELECT salt FROM hookline_outbox.identity) || key, 'SQL_ASCII')), 'hex');
END $$;

-- Postgres gives a trigger NULL for a virtual generated column. This computes those that a text names, or all for '*'.
CREATE OR REPLACE FUNCTION hookline_outbox.with_virtual_columns(INOUT watched anyelement, relation oid, wanted text)
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    fields text;
BEGIN
    SELECT string_agg(CASE WHEN computed THEN pg_get_expr(adbin, adrelid) ELSE quote_ident(attname) END, ', ' ORDER BY attnum)
    INTO fields FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum),
         LATERAL (SELECT attgenerated = 'v' AND (wanted = '*' OR strpos(lower(wanted COLLATE "C"), lower(attname)) > 0)) AS c (computed)
    WHERE attrelid = (SELECT relation) AND attnum > 0 AND NOT attisdropped HAVING bool_or(computed);
    IF FOUND THEN
        EXECUTE 'SELECT ' || fields || ' FROM (SELECT ($1).*, $2 AS tableoid) AS watched' INTO watched USING watched, relation;
    END IF;
END $$;

-- How Hookline reads text, so that a value with no UTF-8 form fails alone and not with its batch.
CREATE OR REPLACE FUNCTION hookline_outbox.utf8(value text) RETURNS bytea
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN convert_to(value, 'UTF8');
EXCEPTION WHEN character_not_in_repertoire OR untranslatable_character THEN
    RETURN decode('ff', 'hex');
END $$;

-- Not ALL FUNCTIONS: Hookline has to see which transaction last changed those of the triggers.
REVOKE ALL ON FUNCTION hookline_outbox.put, hookline_outbox.row_key, hookline_outbox.with_virtual_columns, hookline_outbox.utf8
{{- range .DataTypes}},
    hookline_outbox.publish(text, text, {{.}}, text, text, text), hookline_outbox.publish(text, text, {{.}}, text[], text, text, text)
{{- end}} FROM PUBLIC;
{{- range $role := .Publishers}}

GRANT USAGE ON SCHEMA hookline_outbox TO {{identifier $role}};
{{- range $.DataTypes}}
GRANT EXECUTE ON FUNCTION hookline_outbox.publish(text, text, {{.}}, text, text, text) TO {{identifier $role}};
{{- end}}
{{- end}}
{{- range .Drainers}}

GRANT USAGE ON SCHEMA hookline_outbox TO {{identifier .}};
GRANT SELECT, DELETE, UPDATE (parked_reason) ON hookline_outbox.messages TO {{identifier .}};
GRANT SELECT (id), UPDATE (only_row) ON hookline_outbox.identity TO {{identifier .}};
GRANT EXECUTE ON FUNCTION hookline_outbox.utf8(text) TO {{identifier .}};
{{- end}}

-- Each drainer, also one that an earlier script named, may mark the outbox as its installation's, and release a doubtful row.
DO $$
DECLARE
    drainer regrole;
BEGIN
    FOR drainer IN SELECT grantee FROM pg_catalog.pg_attribute, pg_catalog.aclexplode(attacl)
        WHERE attrelid = 'hookline_outbox.identity'::regclass AND attname = 'only_row' AND privilege_type = 'UPDATE' AND grantee <> 0
    LOOP
        EXECUTE 'GRANT UPDATE (id) ON hookline_outbox.identity, hookline_outbox.messages TO ' || drainer;
        EXECUTE 'GRANT SELECT ON SEQUENCE hookline_outbox.messages_number_seq TO ' || drainer;
    END LOOP;
END $$;

-- Whoever may publish, also by an earlier script's grant, may do so with channels.
DO $$
DECLARE
    publisher regrole;
BEGIN
{{- range .DataTypes}}
    FOR publisher IN SELECT grantee FROM pg_catalog.pg_proc, pg_catalog.aclexplode(proacl)
        WHERE oid = 'hookline_outbox.publish(text, text, {{.}}, text, text, text)'::regprocedure AND grantee <> 0
    LOOP
        EXECUTE 'GRANT EXECUTE ON FUNCTION hookline_outbox.publish(text, text, {{.}}, text[], text, text, text) TO ' || publisher;
    END LOOP;
{{- end}}
END $$;
