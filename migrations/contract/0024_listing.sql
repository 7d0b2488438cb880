CREATE TRIGGER list_tenant AFTER INSERT OR UPDATE OF name, folded_name ON hookline.tenants
FOR EACH ROW EXECUTE FUNCTION hookline.list_tenant();
CREATE TRIGGER unrank_tenant AFTER INSERT OR UPDATE ON hookline.stats
FOR EACH ROW WHEN (new.minutes = 60 AND new.endpoint_id = '00000000-0000-0000-0000-000000000000' AND new.tenant <> ''
                   AND new.start > now() - interval '25 hours')
EXECUTE FUNCTION hookline.unrank_tenant();
CREATE TRIGGER unrank_tenant AFTER INSERT OR UPDATE OF pending ON hookline.backlog_samples
FOR EACH ROW WHEN (new.endpoint_id = '00000000-0000-0000-0000-000000000000' AND new.tenant <> '')
EXECUTE FUNCTION hookline.unrank_tenant();

INSERT INTO hookline.tenant_list (number, searched, id) SELECT number, lower(id), id FROM hookline.tenants ON CONFLICT DO NOTHING;
INSERT INTO hookline.unranked_tenants SELECT id FROM hookline.tenants;
