-- Removes deleted endpoints that nothing mentions any more, and returns whether there may be more.
CREATE OR REPLACE FUNCTION hookline.sweep_endpoints(p_limit integer) RETURNS boolean
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    forgotten uuid[] := ARRAY(
        SELECT id FROM hookline.endpoint_snapshots s WHERE settings ->> 'status' = 'deleted'
          AND (SELECT true FROM hookline.finished WHERE endpoint_id = s.id ORDER BY cause LIMIT 1) IS NULL
          AND (SELECT true FROM hookline.events WHERE endpoint_id = s.id ORDER BY position LIMIT 1) IS NULL
        LIMIT p_limit);
BEGIN
    IF cardinality(forgotten) > 0 THEN
        PERFORM hookline.begin_removal();
        PERFORM hookline.remove_endpoints(forgotten);
    END IF;
    RETURN cardinality(forgotten) = p_limit;
END $$;
