-- Counts one error for each mention of an endpoint.
CREATE OR REPLACE FUNCTION hookline.count_filter_errors(p_endpoints uuid[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO hookline.filter_errors AS f SELECT id, count(*) FROM unnest(p_endpoints) AS id GROUP BY id
    ON CONFLICT (endpoint_id) DO UPDATE SET count = f.count + excluded.count;
END $$;
