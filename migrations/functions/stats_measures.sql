-- A list with one item for each column of hookline.stats that adds up. The template takes its name and its type.
CREATE OR REPLACE FUNCTION hookline.stats_measures(template text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT string_agg(format(template, name, CASE WHEN name = ANY ('{messages,attempts,succeeded,failed_deliveries,split}')
                                                  THEN 'bigint' ELSE 'numeric' END), ', ' ORDER BY n)
    FROM unnest('{messages,attempts,succeeded,failed_deliveries,latency,duration,split,
                  hookline_us,queue_us,held_us,receiver_us,hookline,queue,held,receiver}'::text[]) WITH ORDINALITY AS c (name, n)
$$;
