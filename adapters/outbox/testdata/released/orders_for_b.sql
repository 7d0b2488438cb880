-- Publishes changes of a table through Hookline's outbox. Applying it again replaces the trigger.

DO $hookline$
DECLARE
    watched     regclass := '"orders"';
    listed      name[] := ARRAY['id', 'note']::name[];
    caller_path text := current_setting('search_path');
    handler     text;
    row_key     text;
BEGIN
    IF to_regclass('hookline_outbox.messages') IS NULL THEN
        RAISE 'this database has no outbox: apply the output of "hookline outbox sql" first';
    END IF;
    PERFORM set_config('search_path', 'pg_catalog, pg_temp', true);

    -- A wrong column or condition fails here, and not on a write.
    EXECUTE format('SELECT %s FROM %2$s AS new, %2$s AS old, text(%3$L) AS tg_op WHERE %4$s LIMIT 0',
        $hookline_sql$'b', (SELECT to_json(listed.*) FROM (SELECT NEW."id" AS "id", NEW."note" AS "note") AS listed)$hookline_sql$, watched, 'UPDATE',
        $hookline_sql$(true)$hookline_sql$);

    SELECT CASE count(*) WHEN 0 THEN 'NULL' ELSE format('hookline_outbox.row_key(%s(%s) #>> ''{}'', %L)',
               CASE count(*) WHEN 1 THEN 'to_jsonb' ELSE 'jsonb_build_array' END,
               string_agg(format('hookline_row.%I', attname), ', ' ORDER BY array_position(conkey, attnum)),
               bool_and(attname = ANY (listed))) END
    INTO row_key FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
    WHERE conrelid = watched AND contype = 'p';
    IF row_key = 'NULL' THEN
        RAISE WARNING '% has no primary key, so its messages have no ordering key', watched;
    END IF;

    handler := format('hookline_outbox.%I', 'watch_orders_' || left(encode(sha256(convert_to(watched::text || '_hookline_watch', 'UTF8')), 'hex'), 12));
    EXECUTE 'CREATE OR REPLACE FUNCTION ' || handler || $hookline_sql$() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' AS $hookline_body$
    DECLARE
        hookline_row    record;
        hookline_tenant text;
        hookline_key    text;
        hookline_data   text;
        hookline_reason text;
    BEGIN
        -- Only an error's code is kept: its text may quote any column.
        BEGIN
            IF (true) IS NOT TRUE THEN
                RETURN NULL;
            END IF;
        EXCEPTION WHEN OTHERS OR assert_failure THEN
            hookline_reason := 'the trigger''s condition raised SQLSTATE ' || SQLSTATE || ': mend it; a retry sends this row regardless';
        END;
        BEGIN
            IF TG_OP = 'DELETE' THEN hookline_row := OLD; ELSE hookline_row := NEW; END IF;
            hookline_tenant := 'b';
            hookline_key := $hookline_sql$ || row_key || $hookline_sql$;
            SELECT to_json(message.*) INTO hookline_data FROM (SELECT
                'orders'::text AS "table",
                lower(TG_OP COLLATE "C") AS operation,
                CASE WHEN TG_OP <> 'DELETE' THEN (SELECT to_json(listed.*) FROM (SELECT NEW."id" AS "id", NEW."note" AS "note") AS listed) END AS record,
                CASE WHEN TG_OP <> 'INSERT' THEN (SELECT to_json(listed.*) FROM (SELECT OLD."id" AS "id", OLD."note" AS "note") AS listed) END AS old_record) AS message;
        EXCEPTION WHEN OTHERS THEN
            hookline_reason := 'the trigger could not read its columns, SQLSTATE ' || SQLSTATE || ': if they changed, apply "hookline outbox watch" again';
        END;
        INSERT INTO hookline_outbox.messages (tenant, type, data, ordering_key, parked_reason)
        VALUES (hookline_tenant, 'orders.' || lower(TG_OP COLLATE "C"), hookline_data, hookline_key, hookline_reason);
        RETURN NULL;
    END $hookline_body$ $hookline_sql$;

    -- Writers need no grant, and nobody else may attach the function to a table.
    EXECUTE format('REVOKE ALL ON FUNCTION %s() FROM PUBLIC', handler);
    EXECUTE format('CREATE OR REPLACE TRIGGER %I AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW EXECUTE FUNCTION %s()',
        '_hookline_watch', watched, handler);
    PERFORM set_config('search_path', caller_path, true);
END $hookline$;
