-- The schema version of a node, which its id carries: see migrations.NewNodeID.
CREATE OR REPLACE FUNCTION hookline.version_of(p_node text) RETURNS integer LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE substr(p_node, 15, 1) WHEN '7' THEN 9 WHEN '8' THEN ('x' || right(p_node, 4))::bit(16)::integer END
$$;
