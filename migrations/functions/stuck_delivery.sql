-- An endpoint's oldest pending delivery, if an attempt of it has failed and it has waited for a quarter of an hour.
-- Postgres inlines it, and the caller turns sorting off.
CREATE OR REPLACE FUNCTION hookline.stuck_delivery(p_endpoint uuid) RETURNS TABLE (queued_at timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT queued_at FROM (SELECT queued_at, attempts FROM hookline.backlog WHERE endpoint_id = p_endpoint ORDER BY cause, message LIMIT 1) oldest
    WHERE attempts <> '{}' AND queued_at < now() - interval '15 minutes'
$$;
