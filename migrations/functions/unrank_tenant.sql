-- Notes that a tenant's statistics or backlog have changed, for rank_tenants.
CREATE OR REPLACE FUNCTION hookline.unrank_tenant() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO hookline.unranked_tenants VALUES (new.tenant);
    RETURN NULL;
END $$;
