-- The task that a change opens, if it is of a kind that has one.
CREATE OR REPLACE FUNCTION hookline.task_of(p_position bigint, p_kind hookline.event_kind, p_data jsonb)
RETURNS TABLE (first_cause bigint, last_cause bigint, message bigint) LANGUAGE sql STABLE AS $$
    SELECT CASE p_kind WHEN 'endpoint.deleted' THEN 0 ELSE (p_data ->> 'first_cause')::bigint END,
           CASE p_kind WHEN 'endpoint.deleted' THEN p_position ELSE (p_data ->> 'last_cause')::bigint END,
           (p_data ->> 'message')::bigint
    WHERE p_kind IN ('endpoint.deleted', 'replay.requested', 'replay.cancelled', 'message.erased', 'backlog.expired', 'tenant.deleted',
                     'backlog.cancelled', 'backlog.hastened', 'erasure.requested')
       OR p_data ? 'reschedules'
$$;
