-- Where a node begins to follow this server's log, and whether that still has an event which the node knew.
-- A standby gives no row: its log is not yet what it will be.
CREATE OR REPLACE FUNCTION hookline.follow_from(p_known bigint, p_known_id uuid)
RETURNS TABLE (server timestamptz, head bigint, verdict bigint, whole boolean)
LANGUAGE sql STABLE AS $$
    SELECT pg_postmaster_start_time(), hookline.head(), (SELECT number FROM hookline.verdicts ORDER BY number DESC LIMIT 1),
           p_known <= r.position OR EXISTS (SELECT FROM hookline.events WHERE position = p_known AND id = p_known_id)
    FROM hookline.swept() r WHERE NOT pg_is_in_recovery()
$$;
