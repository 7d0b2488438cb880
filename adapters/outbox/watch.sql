-- Publishes changes of a table through Hookline's outbox. Applying it again replaces the trigger.

DO ${{.Tag}}$
DECLARE
    watched      regclass := {{literal .Table}};
    trigger_name name := {{literal .Trigger}};
    listed       name[] := ARRAY[{{.WholeColumns}}]::name[];
    -- The trigger runs with these, whatever its writer has set. Locale C stands in for its equals, as every server has it.
    pinned jsonb := '{"search_path": "pg_catalog, pg_temp", "TimeZone": "UTC", "DateStyle": "ISO", "IntervalStyle": "postgres",
        "extra_float_digits": 1, "bytea_output": "hex", "xmlbinary": "base64", "quote_all_identifiers": "off",
        "standard_conforming_strings": "on", "array_nulls": "on", "transform_null_equals": "off"}'::jsonb
        || jsonb_build_object('default_text_search_config', current_setting('default_text_search_config'), 'lc_monetary',
            CASE (-1234567.89)::money::text WHEN '-$1,234,567.89' THEN 'C' ELSE current_setting('lc_monetary') END);
    callers    jsonb := (SELECT jsonb_object_agg(key, current_setting(key)) FROM jsonb_each(pinned));
    matching   text;
    extensions regnamespace[];
    plain      text;
    open_to    text;
    row_key    text;
    former     oid;
    family     regclass[];
    member     regclass;
    handler    text;
    attempt    int := 0;
BEGIN
    IF to_regproc('hookline_outbox.put') IS NULL THEN
        RAISE 'this database has no outbox, or an older one: apply the output of "hookline outbox sql" first';
    END IF;
    PERFORM set_config(key, value, true) FROM jsonb_each_text(pinned);

    -- A wrong column or condition fails here, and not on a write.
    matching := format(' FROM %1$s AS new, %1$s AS old, text(%2$L) AS tg_op WHERE ', watched, 'UPDATE')
        || ${{.Tag}}_sql${{.Condition}}${{.Tag}}_sql$;
    EXECUTE ${{.Tag}}_sql$SELECT {{.TenantOfNew}}, {{.Record}}${{.Tag}}_sql$ || matching || ' LIMIT 0';

    -- Without its extension's schema, a type such as citext is quietly compared as text. The schemas
    -- stay on the path if they change the condition's meaning, and if no other role can plant an operator there.
    extensions := ARRAY(SELECT DISTINCT extnamespace FROM pg_extension JOIN pg_operator ON oprnamespace = extnamespace
        WHERE extnamespace <> 'pg_catalog'::regnamespace ORDER BY 1);
    IF cardinality(extensions) > 0 THEN
        EXECUTE 'CREATE VIEW hookline_outbox.probe            AS SELECT 1' || matching;
        plain := (SELECT ev_action FROM pg_rewrite WHERE ev_class = to_regclass('hookline_outbox.probe'));
        PERFORM set_config('search_path', 'pg_catalog, ' || array_to_string(extensions, ', ') || ', pg_temp', true);
        EXECUTE 'CREATE OR REPLACE VIEW hookline_outbox.probe AS SELECT 1' || matching;
        PERFORM set_config('search_path', 'pg_catalog, pg_temp', true);
        IF plain <> (SELECT ev_action::text FROM pg_rewrite WHERE ev_class = to_regclass('hookline_outbox.probe')) THEN
            SELECT format('role %I may create objects in schema %s', rolname, schema) INTO open_to
            FROM unnest(extensions) AS schema, pg_roles AS role, pg_class AS relation
            WHERE relation.oid = watched AND rolname !~ '^pg_' AND has_schema_privilege(role.oid, schema, 'CREATE')
              AND NOT pg_has_role(role.oid, relowner, 'MEMBER') AND NOT pg_has_role(role.oid, current_user, 'MEMBER');
            IF FOUND THEN
                RAISE 'the condition needs an extension''s operators or functions, such as those of citext, and %: '
                    'revoke that, or qualify them, as in OPERATOR(public.=), or compare lower(NEW.name::text)', open_to;
            END IF;
            PERFORM set_config('search_path', 'pg_catalog, ' || array_to_string(extensions, ', ') || ', pg_temp', true);
        END IF;
        DROP VIEW hookline_outbox.probe;
    END IF;

    SELECT CASE count(*) WHEN 0 THEN 'NULL' ELSE format('hookline_outbox.row_key(%s(%s) #>> ''{}'', %L)',
               CASE count(*) WHEN 1 THEN 'to_jsonb' ELSE 'jsonb_build_array' END,
               string_agg(format('hookline_row.%I', attname), ', ' ORDER BY array_position(conkey, attnum)),
               bool_and(attname = ANY (listed))) END
    INTO row_key FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
    WHERE conrelid = watched AND contype = 'p';
    IF row_key = 'NULL' THEN
        RAISE WARNING '% has no primary key, so its messages have no ordering key', watched;
    END IF;

    -- Partitions get a table's triggers from Postgres, and inheriting children get them here, unless they have their own.
    former := (SELECT tgfoid FROM pg_trigger WHERE tgrelid = watched AND tgname = trigger_name);
    family := ARRAY(WITH RECURSIVE tree (relation) AS (
        SELECT watched::oid
        UNION
        SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = relation JOIN pg_class ON oid = inhrelid
        WHERE relpersistence <> 't'
          AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = inhrelid AND tgname = trigger_name AND tgfoid IS DISTINCT FROM former))
        SELECT relation FROM tree);
    -- A table that had this name before keeps its function.
    LOOP
        attempt := attempt + 1;
        handler := format('hookline_outbox.%I', {{literal .FunctionStem}}
            || left(encode(sha256(convert_to((pg_identify_object('pg_class'::regclass, watched, 0)).identity || trigger_name, 'UTF8')), 'hex'), 10) || '_' || attempt);
        EXIT WHEN NOT EXISTS (SELECT FROM pg_trigger
            WHERE tgfoid = to_regprocedure(handler || '()') AND (tgrelid <> ALL (family) OR tgname <> trigger_name));
    END LOOP;
    -- Hookline reads a replaced function to judge the rows that it wrote, and has to know if it served two tables.
    IF EXISTS (SELECT FROM pg_proc AS f JOIN pg_trigger AS t ON tgfoid = f.oid WHERE f.oid = former AND prosrc !~ 'hookline_version'
        AND (tgrelid <> ALL (family) OR (tgrelid = watched AND {{overwritten}})))
    THEN
        EXECUTE format('COMMENT ON FUNCTION %s IS ''shared''', former::regprocedure);
    END IF;

    EXECUTE 'CREATE OR REPLACE FUNCTION ' || handler || ${{.Tag}}_sql$(new anyelement, old anyelement, tg_op text, hookline_table oid) RETURNS void
    LANGUAGE plpgsql SET search_path FROM CURRENT AS ${{.Tag}}_body$
    DECLARE
        hookline_row    record;
        hookline_from   text COLLATE "C";
        hookline_to     text COLLATE "C";
        hookline_key    text;
        hookline_data   text;
        hookline_reason text;
        -- Only an error's code is kept: its text may quote any column.
        hookline_unread text;
    BEGIN
        BEGIN
            IF current_setting('server_version_num')::int >= 180000 THEN
                -- The subquery keeps Postgres from planning this anew for each row.
                IF EXISTS (SELECT FROM pg_attribute WHERE attrelid = (SELECT hookline_table) AND attgenerated = 'v') THEN
                    NEW := hookline_outbox.with_virtual_columns(NEW, hookline_table, {{literal .Uses}});
                    OLD := hookline_outbox.with_virtual_columns(OLD, hookline_table, {{literal .Uses}});
                END IF;
            END IF;
            hookline_from := {{.TenantOfOld}};
            hookline_to := {{.TenantOfNew}};
        EXCEPTION WHEN OTHERS THEN
            hookline_unread := SQLSTATE;
        END;
        -- A row that moves is deleted for one tenant and inserted for the other.
        IF TG_OP = 'UPDATE' AND hookline_unread IS NULL AND hookline_from IS DISTINCT FROM hookline_to THEN
            PERFORM ${{.Tag}}_sql$ || handler || ${{.Tag}}_sql$(CASE WHEN false THEN NEW END, OLD, 'DELETE', hookline_table) WHERE hookline_from IS NOT NULL;
            PERFORM ${{.Tag}}_sql$ || handler || ${{.Tag}}_sql$(NEW, CASE WHEN false THEN OLD END, 'INSERT', hookline_table) WHERE hookline_to IS NOT NULL;
            RETURN;
        ELSIF TG_OP NOT IN ('{{join .Operations "', '"}}') THEN
            RETURN;
        END IF;
        IF hookline_unread IS NULL THEN
            BEGIN
                IF {{.Condition}} IS NOT TRUE THEN
                    RETURN;
                END IF;
            EXCEPTION WHEN OTHERS OR assert_failure THEN
                hookline_reason := 'the trigger''s condition raised SQLSTATE ' || SQLSTATE || ': mend it; a retry sends this row regardless';
            END;
            BEGIN
                IF TG_OP = 'DELETE' THEN hookline_row := OLD; ELSE hookline_row := NEW; END IF;
                hookline_key := ${{.Tag}}_sql$ || row_key || ${{.Tag}}_sql$;
                SELECT to_json(message.*) INTO hookline_data FROM (SELECT
                    {{literal .TableName}}::text AS "table",
                    lower(TG_OP COLLATE "C") AS operation,
                    CASE WHEN TG_OP <> 'DELETE' THEN {{.Record}} END AS record,
                    {{if .OldRecord}}CASE WHEN TG_OP <> 'INSERT' THEN {{.OldRecord}} END{{else}}NULL::json{{end}} AS old_record) AS message;
            EXCEPTION WHEN OTHERS THEN
                hookline_unread := SQLSTATE;
            END;
        END IF;
        PERFORM hookline_outbox.put(CASE TG_OP WHEN 'DELETE' THEN hookline_from ELSE hookline_to END,
            {{literal .TypePrefix}} || lower(TG_OP COLLATE "C"), hookline_data, NULL, hookline_key, NULL, coalesce(
            'the trigger could not read its columns, SQLSTATE ' || hookline_unread || ': if they changed, apply "hookline outbox watch" again',
            hookline_reason));
    END ${{.Tag}}_body$ ${{.Tag}}_sql$;

    EXECUTE 'CREATE OR REPLACE FUNCTION ' || handler || '() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER '
        || (SELECT string_agg(format('SET %I FROM CURRENT', key), ' ') FROM jsonb_each(pinned)) || ${{.Tag}}_sql$ AS ${{.Tag}}_body$
    DECLARE
        hookline_version CONSTANT int := {{.Version}};
        hookline_flags   CONSTANT text := {{literal .Flags}};
    BEGIN
        PERFORM ${{.Tag}}_sql$ || handler || ${{.Tag}}_sql$(NEW, OLD, TG_OP, TG_RELID);
        RETURN NULL;
    END ${{.Tag}}_body$ ${{.Tag}}_sql$;

    -- Writers need no grant, and nobody else may attach the function to a table.
    EXECUTE format('REVOKE ALL ON FUNCTION %1$s(), %1$s(anyelement, anyelement, text, oid) FROM PUBLIC', handler);
    FOR member IN SELECT oid FROM pg_class WHERE oid = ANY (family) AND (oid = watched OR NOT relispartition) ORDER BY oid LOOP
        EXECUTE format('CREATE OR REPLACE TRIGGER %I AFTER {{join .Events " OR "}} ON %s FOR EACH ROW EXECUTE FUNCTION %s()',
            trigger_name, member, handler);
    END LOOP;
    PERFORM set_config(key, value, true) FROM jsonb_each_text(callers);
END ${{.Tag}}$;
