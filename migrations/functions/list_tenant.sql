-- Keeps a tenant's row in tenant_list up with its record.
CREATE OR REPLACE FUNCTION hookline.list_tenant() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF tg_op = 'INSERT' OR (new.name, new.folded_name) IS DISTINCT FROM (old.name, old.folded_name) THEN
        INSERT INTO hookline.tenant_list (number, searched, id)
        VALUES (new.number, lower(new.id) || E'\n' || coalesce(new.folded_name, lower(new.name)) COLLATE "C", new.id)
        ON CONFLICT (id) DO UPDATE SET searched = excluded.searched;
    END IF;
    RETURN NULL;
END $$;
