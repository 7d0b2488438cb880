-- Version 9 left the keys of an erased message readable.
SELECT hookline.erase_message(tenant, (data ->> 'message_id')::uuid, (data ->> 'message')::bigint)
FROM hookline.events WHERE kind > 'attempt.finished' AND kind = 'message.erased';

-- It also kept no list of deleted tenants. One that has been used since is taken for a new tenant, as it was then.
INSERT INTO hookline.deleted_tenants
SELECT tenant FROM hookline.events deletion
WHERE kind = 'tenant.deleted'
  AND NOT EXISTS (SELECT FROM hookline.events WHERE kind = 'message.published' AND tenant = deletion.tenant AND position > deletion.position)
  AND NOT EXISTS (SELECT FROM hookline.endpoints WHERE tenant = deletion.tenant AND created > deletion.position)
  AND NOT EXISTS (SELECT FROM hookline.tokens WHERE tenant = deletion.tenant)
  AND NOT EXISTS (SELECT FROM hookline.sources WHERE tenant = deletion.tenant)
ON CONFLICT DO NOTHING;
