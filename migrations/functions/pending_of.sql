-- A message's pending deliveries at one endpoint. Postgres inlines it, and the caller turns sorting off.
-- When most rows are dead, all indexes look alike to the planner, and the endpoint's would pass over them for each message.
CREATE OR REPLACE FUNCTION hookline.pending_of(p_message bigint, p_endpoint uuid) RETURNS TABLE (row_id tid, cause bigint, due_at timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT ctid, cause, due_at FROM hookline.backlog WHERE message = ANY (ARRAY[p_message]) AND endpoint_id = p_endpoint ORDER BY message, cause
$$;
