-- Older nodes have gone on making and deleting tenants and endpoints.
WITH used AS (TABLE hookline.used_tenants),
     gone AS (DELETE FROM hookline.tenants t WHERE NOT EXISTS (SELECT FROM used WHERE id = t.id))
INSERT INTO hookline.tenants AS t (id, created_at, updated_at, endpoints)
SELECT id, created_at, created_at, endpoints FROM used ORDER BY created_at, first
ON CONFLICT (id) DO UPDATE SET endpoints = excluded.endpoints WHERE t.endpoints <> excluded.endpoints;
