-- The positions of an endpoint's background replays, in order. Postgres inlines it.
CREATE OR REPLACE FUNCTION hookline.background_of(p_endpoint uuid) RETURNS TABLE ("position" bigint)
LANGUAGE sql STABLE AS $$
    SELECT position FROM hookline.replays WHERE endpoint_id = ANY (ARRAY[p_endpoint]) AND background ORDER BY endpoint_id, position
$$;
