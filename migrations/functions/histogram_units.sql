CREATE OR REPLACE FUNCTION hookline.histogram_units() RETURNS numeric[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT ('1e' || 12 * bin)::numeric FROM generate_series(0, 143) AS bin);
