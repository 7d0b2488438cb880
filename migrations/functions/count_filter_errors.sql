-- Counts one error for each mention of an endpoint, for whoever holds the log's head.
-- The count is part of the key, so the newest version of a row is found first.
CREATE OR REPLACE FUNCTION hookline.count_filter_errors(p_endpoints uuid[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    ids      uuid[];
    counts   bigint[];
    outdated tid[];
BEGIN
    SELECT array_agg(id), array_agg(errors + coalesce(f.count, 0)), array_agg(f.ctid) INTO ids, counts, outdated
    FROM (SELECT id, count(*) AS errors FROM unnest(p_endpoints) AS id GROUP BY id) erred
    LEFT JOIN LATERAL (SELECT ctid, count FROM hookline.filter_errors WHERE endpoint_id = id ORDER BY count DESC LIMIT 1) f ON true;
    DELETE FROM hookline.filter_errors WHERE ctid = ANY (outdated);
    INSERT INTO hookline.filter_errors SELECT unnest(ids), unnest(counts);
END $$;
