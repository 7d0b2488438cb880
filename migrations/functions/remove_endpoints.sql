CREATE OR REPLACE FUNCTION hookline.remove_endpoints(p_ids uuid[]) RETURNS void LANGUAGE sql AS $$
    DELETE FROM hookline.endpoints WHERE id = ANY (p_ids);
    DELETE FROM hookline.endpoint_snapshots WHERE id = ANY (p_ids);
    DELETE FROM hookline.filter_errors WHERE endpoint_id = ANY (p_ids);
    DELETE FROM hookline.replays WHERE endpoint_id = ANY (p_ids);
    DELETE FROM hookline.sealed WHERE owner = ANY (p_ids);
$$;
