-- Adds the next stretch of the log, and returns whether there is more.
CREATE OR REPLACE FUNCTION hookline.roll_up_stats(p_span integer) RETURNS boolean
LANGUAGE plpgsql SET jit = off SET lock_timeout = '5s' AS $$
DECLARE
    head      bigint := (SELECT coalesce(max(position), 0) FROM hookline.events);
    v_after   bigint := (SELECT through FROM hookline.stats_offset);
    v_through bigint := least(head, v_after + p_span);
BEGIN
    IF v_through <= v_after THEN
        RETURN false;
    END IF;
    UPDATE hookline.stats_offset SET through = v_through WHERE through = v_after;
    IF NOT FOUND THEN
        RETURN true; -- another process took this stretch
    END IF;
    EXECUTE 'INSERT INTO hookline.stats AS s SELECT * FROM hookline.stats_of_log($1, $2)
             ON CONFLICT (tenant, endpoint_id, minutes, start) DO UPDATE SET ' || hookline.stats_measures('%1$s = s.%1$s + excluded.%1$s')
    USING v_after, v_through;
    RETURN v_through < head;
END $$;
