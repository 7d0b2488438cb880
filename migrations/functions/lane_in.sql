-- The lane of a message's delivery. A key's own is odd; in the background it takes the even one below, so the two queues share none.
CREATE OR REPLACE FUNCTION hookline.lane_in(p_lane bigint, p_background boolean) RETURNS bigint
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_background THEN p_lane & ~1::bigint ELSE p_lane END
$$;
