-- Publishes changes of a table through Hookline's outbox. Applying it again replaces the trigger.

DO ${{.Tag}}$
DECLARE
    watched      regclass := {{literal .Table}};
    trigger_name name := {{literal .Trigger}};
    full_name    text := (pg_identify_object('pg_class'::regclass, watched, 0)).identity;
    -- Finds these types in a function of any release.
    makes_type   text := {{literal .TypePattern}};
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
    compared   regtype;
    open_to    text;
    row_key    text;
    former     oid;
    family     regclass[];
    member     regclass;
    namesake   regclass;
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
    EXECUTE 'CREATE VIEW hookline_outbox.probe            AS SELECT 1' || matching;
    plain := (SELECT ev_action FROM pg_rewrite WHERE ev_class = to_regclass('hookline_outbox.probe'));

    -- Postgres accepts = for any rows or arrays, and finds only on a write that it cannot compare their parts. DISTINCT asks now.
    FOR compared IN SELECT operand[2]::oid FROM regexp_matches(plain, ':opno (\d+) [^{]*\{VAR [^{}]*:vartype (\d+)', 'g') AS operand
        JOIN pg_operator ON oid = operand[1]::oid WHERE oprleft IN ('record'::regtype, 'anyarray'::regtype) AND NOT starts_with(oprname, '*')
    LOOP
        BEGIN
            EXECUTE format('SELECT DISTINCT NULL::%s LIMIT 0', compared);
        EXCEPTION WHEN undefined_function THEN
            RAISE 'the condition compares values of %, which holds a type without equality, such as json: '
                'use --changed, or compare them as text, as in OLD::text IS DISTINCT FROM NEW::text', compared;
        END;
    END LOOP;

    -- Without its extension's schema, a type such as citext is quietly compared as text. The schemas
    -- stay on the path if they change the condition's meaning, and if no other role can plant an operator there.
    extensions := ARRAY(SELECT DISTINCT extnamespace FROM pg_extension JOIN pg_operator ON oprnamespace = extnamespace
        WHERE extnamespace <> 'pg_catalog'::regnamespace ORDER BY 1);
    IF cardinality(extensions) > 0 THEN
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
    END IF;
    DROP VIEW hookline_outbox.probe;

    SELECT CASE count(*) WHEN 0 THEN 'NULL' ELSE format('hookline_outbox.row_key(%s(%s) #>> ''{}'', %L)',
               CASE count(*) WHEN 1 THEN 'to_jsonb' ELSE 'jsonb_build_array' END,
               string_agg(format('hookline_row.%I', attname), ', ' ORDER BY array_position(conkey, attnum)),
               bool_and(attname = ANY (listed))) END
    INTO row_key FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
    WHERE conrelid = watched AND contype = 'p';
    IF row_key = 'NULL' THEN
        RAISE WARNING '% has no primary key, so its messages have no ordering key', watched;
    END IF;
{{- if .MissesMoves}}
    IF (SELECT relkind = 'p' FROM pg_class WHERE oid = watched) THEN
        RAISE WARNING 'an update that moves a row to another partition of % counts as a delete and an insert, which --on does not both list', watched;
    END IF;
{{- end}}

    -- Partitions get a table's triggers from Postgres, and inheriting children get them here, unless they have their own.
    former := (SELECT tgfoid FROM pg_trigger WHERE tgrelid = watched AND tgname = trigger_name);
    family := ARRAY(WITH RECURSIVE tree (relation) AS (
        SELECT watched::oid
        UNION
        SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = relation JOIN pg_class ON oid = inhrelid
        WHERE relpersistence <> 't'
          AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = inhrelid AND tgname = trigger_name AND tgfoid IS DISTINCT FROM former))
        SELECT relation FROM tree);
{{- if not .TypeGiven}}
    -- A type that is made from the table's name has to tell it from others. One that the trigger makes already stays.
    IF NOT EXISTS (SELECT FROM pg_proc WHERE pronamespace = 'hookline_outbox'::regnamespace
        AND proname = (SELECT proname FROM pg_proc WHERE oid = former) AND prosrc ~ makes_type)
    THEN
{{- if .Illegible}}
        RAISE 'a type cannot hold the letters of %: name its types with --type, as in --type orders', watched;
{{- else}}
        -- No namesake is a table that had this very name before, or one whose fixed tenant is another.
        SELECT tgrelid INTO namesake FROM pg_trigger JOIN pg_proc AS called ON called.oid = tgfoid JOIN pg_proc AS f USING (pronamespace, proname)
        WHERE pronamespace = 'hookline_outbox'::regnamespace AND f.prosrc ~ makes_type AND tgrelid <> ALL (family)
          AND strpos(proname, left(encode(sha256(convert_to(full_name || tgname, 'UTF8')), 'hex'), 10)) = 0
          AND (substring(f.prosrc FROM 'hookline_(?:to|tenant)\s+:=\s+(E?''(?:[^'']|'''')*'');') <> {{.FixedTenant}}) IS NOT TRUE
        ORDER BY tgrelid LIMIT 1;
        IF FOUND THEN
            RAISE '% would publish the same types as %: tell them apart with --type, or give --type % to share them',
                watched, namesake, rtrim({{literal .TypePrefix}}, '.');
        END IF;
{{- end}}
    END IF;
{{- end}}
    -- A table that had this name before keeps its function.
    LOOP
        attempt := attempt + 1;
        handler := format('hookline_outbox.%I', {{literal .FunctionStem}}
            || left(encode(sha256(convert_to(full_name || trigger_name, 'UTF8')), 'hex'), 10) || '_' || attempt);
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
        -- Only an error's code is kept: its text may quote any column.
        hookline_unread text;
        hookline_raised text;
    BEGIN
        -- A session's plans expect the types that the columns had. If one has changed since, they are made anew.
        FOR hookline_try IN 1..2 LOOP
            hookline_unread := NULL;
            hookline_raised := NULL;
            BEGIN
                IF hookline_try = 2 THEN
                    DISCARD PLANS;
                END IF;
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
                    hookline_raised := SQLSTATE;
                END;
                BEGIN
{{- if .Unchanged}}
                    IF TG_OP = 'UPDATE' AND {{.Unchanged}} THEN
                        RETURN;
                    END IF;
{{- end}}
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
            EXIT WHEN ('42804' IN (hookline_unread, hookline_raised)) IS NOT TRUE;
        END LOOP;
        PERFORM hookline_outbox.put(CASE TG_OP WHEN 'DELETE' THEN hookline_from ELSE hookline_to END,
            {{literal .TypePrefix}} || lower(TG_OP COLLATE "C"), hookline_data, NULL, hookline_key, NULL, coalesce(
            'the trigger could not read its columns, SQLSTATE ' || hookline_unread || ': if they changed, apply "hookline outbox watch" again',
            'the trigger''s condition raised SQLSTATE ' || hookline_raised || ': mend it; a retry sends this row regardless'));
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
