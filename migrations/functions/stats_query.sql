-- The one definition of the statistics: a query for the rows that some events add up to. It is
-- text because no function can take a trigger's deleted rows. `source` is SQL, and never a user's.
CREATE OR REPLACE FUNCTION hookline.stats_query(source text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
SELECT format($query$
    SELECT scope.tenant COLLATE "C" AS tenant, scope.endpoint_id, width.minutes,
           date_bin(width.minutes * interval '1 minute', m.start, 'epoch') AS start,
           sum(scope.messages)::bigint AS messages, sum(attempts)::bigint AS attempts, sum(succeeded)::bigint AS succeeded,
           sum(failed_deliveries)::bigint AS failed_deliveries,
           coalesce(sum(latency), 0) AS latency, coalesce(sum(duration), 0) AS duration
    FROM (
        SELECT coalesce(e.tenant, (SELECT tenant FROM hookline.endpoints WHERE id = e.endpoint_id)) AS tenant, e.endpoint_id,
               date_bin('1 minute', occurred_at, 'epoch') AS start,
               count(*) - count(result) AS messages, count(result) AS attempts,
               count(*) FILTER (WHERE result = 'succeeded') AS succeeded,
               count(*) FILTER (WHERE result = 'failed') AS failed_deliveries,
               sum(hookline.histogram_of(round(date_part('epoch', started_at - queued_at) * 1e6) + duration_us))
                   FILTER (WHERE result = 'succeeded' AND cause = message) AS latency,
               sum(hookline.histogram_of(duration_us)) FILTER (WHERE result IS NOT NULL) AS duration
        FROM (%s) e WHERE kind <= 'attempt.finished'
        GROUP BY e.tenant, e.endpoint_id, 3 OFFSET 0) m,
        LATERAL (VALUES ('', uuid '00000000-0000-0000-0000-000000000000', CASE m.tenant WHEN '_system' THEN 0 ELSE m.messages END),
                        (m.tenant, uuid '00000000-0000-0000-0000-000000000000', m.messages),
                        (m.tenant, m.endpoint_id, 0)) AS scope (tenant, endpoint_id, messages),
        (VALUES (1::smallint), (60::smallint)) AS width (minutes)
    WHERE scope.tenant IS NOT NULL AND scope.endpoint_id IS NOT NULL AND scope.messages + m.attempts > 0
    GROUP BY 1, 2, 3, 4$query$, source)
$$;
