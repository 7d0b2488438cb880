-- The one definition of the statistics: a query for the rows that some events add up to. It is
-- text because no function can take a trigger's deleted rows. `source` is SQL, and never a user's.
-- The rows of all tenants leave out _system. The histograms of `queue` and `held` leave out zeros.
CREATE OR REPLACE FUNCTION hookline.stats_query(source text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
SELECT format($query$
    WITH m AS MATERIALIZED (
        SELECT coalesce(e.tenant, (SELECT tenant FROM hookline.endpoints WHERE id = e.endpoint_id)) AS tenant, e.endpoint_id,
               date_bin('1 minute', occurred_at, 'epoch') AS start,
               CASE WHEN position > (SELECT typed_after FROM hookline.stats_offset WHERE only_row) THEN e.type END AS type,
               count(*) - count(result) AS messages, count(result) AS attempts,
               count(*) FILTER (WHERE result = 'succeeded') AS succeeded,
               count(*) FILTER (WHERE result = 'failed') AS failed_deliveries,
               sum(hookline.histogram_of(round(date_part('epoch', started_at - queued_at) * 1e6) + duration_us))
                   FILTER (WHERE result = 'succeeded' AND cause = message) AS latency,
               sum(hookline.histogram_of(duration_us)) FILTER (WHERE result IS NOT NULL) AS duration,
               count(*) FILTER (WHERE parted) AS split,
               sum(hookline_us) FILTER (WHERE parted) AS hookline_us, sum(queue_us) FILTER (WHERE parted) AS queue_us,
               sum(held_us) FILTER (WHERE parted) AS held_us, sum(receiver) FILTER (WHERE parted) AS receiver_us,
               sum(hookline.histogram_of(hookline_us)) FILTER (WHERE parted) AS hookline,
               sum(hookline.histogram_of(queue_us)) FILTER (WHERE queue_us > 0 AND parted) AS queue,
               sum(hookline.histogram_of(held_us)) FILTER (WHERE held_us > 0 AND parted) AS held,
               sum(hookline.histogram_of(receiver)) FILTER (WHERE parted) AS receiver
        FROM (%1$s) e,
             LATERAL (SELECT hookline_us IS NOT NULL AND result = 'succeeded' AND cause = message AS parted,
                             duration_us + coalesce(earlier_us, 0) AS receiver) p
        WHERE kind <= 'attempt.finished'
        GROUP BY e.tenant, e.endpoint_id, 3, 4)
    SELECT tenant COLLATE "C" AS tenant, endpoint_id, width.minutes,
           date_bin(width.minutes * interval '1 minute', start, 'epoch') AS start, %4$s, min(type) COLLATE "C" AS type
    FROM (SELECT tenant, endpoint_id, start, NULL AS type, %2$s FROM m WHERE tenant IS NOT NULL AND endpoint_id IS NOT NULL
          UNION ALL
          SELECT scope.tenant, part.id, start, part.type, %2$s
          FROM (SELECT tenant, type, start, %3$s FROM m GROUP BY 1, 2, 3) t,
               LATERAL (VALUES (t.tenant), (CASE WHEN t.tenant IS DISTINCT FROM '_system' THEN '' END)) AS scope (tenant),
               LATERAL (VALUES (uuid '00000000-0000-0000-0000-000000000000', NULL), (hookline.type_key(t.type), t.type)) AS part (id, type)
          WHERE scope.tenant IS NOT NULL AND part.id IS NOT NULL) scoped,
         (VALUES (1::smallint), (60::smallint)) AS width (minutes)
    GROUP BY 1, 2, 3, 4$query$,
    source, hookline.stats_measures('%1$s'), hookline.stats_measures('sum(%1$s)::%2$s AS %1$s'),
    hookline.stats_measures('coalesce(sum(%1$s), 0)::%2$s AS %1$s'))
$$;
