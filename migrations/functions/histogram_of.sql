-- The histogram of one value. Bin n starts at 2^(6 + n/4) microseconds; the first and the last are open-ended.
-- The added half keeps whole numbers off the bounds, where the machine's rounding would choose the bin.
CREATE OR REPLACE FUNCTION hookline.histogram_of(microseconds float8) RETURNS numeric LANGUAGE sql IMMUTABLE
RETURN (hookline.histogram_units())[1 + least(143, floor(ln((greatest(microseconds, 64) + 0.5) / 64) * (4 / ln(2::float8)))::integer)];
