-- The ranges of causes that make up one of an endpoint's two queues, in order, given its background replays:
-- those themselves, or what lies between them. Postgres inlines it.
CREATE OR REPLACE FUNCTION hookline.stretches_of(p_replays bigint[], p_background boolean) RETURNS TABLE (first_cause bigint, last_cause bigint)
LANGUAGE sql IMMUTABLE AS $$
    SELECT unnest(CASE WHEN p_background THEN p_replays ELSE 0::bigint || p_replays END) + (NOT p_background)::integer,
           unnest(CASE WHEN p_background THEN p_replays ELSE p_replays || 9223372036854775807 END) - (NOT p_background)::integer
$$;
