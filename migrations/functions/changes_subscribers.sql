-- Whether an event of this kind may change which of its tenant's endpoints get a message.
CREATE OR REPLACE FUNCTION hookline.changes_subscribers(p_kind hookline.event_kind) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_kind IN ('endpoint.created', 'endpoint.updated', 'endpoint.disabled', 'endpoint.deleted',
                      'tenant.created', 'tenant.updated', 'tenant.deleted')
$$;
