-- Of an endpoint's last 100 failed deliveries, those that failed within a day, and whose message has not arrived there, is not
-- pending and has not failed again. Postgres inlines it, and the caller turns sorting off.
CREATE OR REPLACE FUNCTION hookline.lost_deliveries(p_endpoint uuid) RETURNS TABLE (message bigint)
LANGUAGE sql STABLE AS $$
    SELECT f.message FROM (
        SELECT message, cause, attempts FROM hookline.finished
        WHERE endpoint_id = p_endpoint AND status <> 'succeeded' AND status BETWEEN 'failed' AND 'failed'
        ORDER BY status DESC, cause DESC, message DESC LIMIT 100) f
    WHERE CASE WHEN attempts[cardinality(attempts)] >= (SELECT hookline.position_at(now() - interval '24 hours')) THEN (
            SELECT NOT bool_or(status = 'succeeded' OR status = 'failed' AND cause > f.cause) FROM (
                SELECT status, cause FROM hookline.finished WHERE message = ANY (ARRAY[f.message]) AND endpoint_id = p_endpoint
                ORDER BY message, cause) siblings)
        AND (SELECT true FROM hookline.pending_of(f.message, p_endpoint) LIMIT 1) IS NULL END
$$;
