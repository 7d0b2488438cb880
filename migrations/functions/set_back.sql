-- Returns the time for the events from p_position on, when the log has reached p_from and the clock shows the earlier p_to.
-- The log follows the clock, unless that would call more of its history wrong than a clock that ran ahead explains.
CREATE OR REPLACE FUNCTION hookline.set_back(p_position bigint, p_from timestamptz, p_to timestamptz) RETURNS timestamptz
LANGUAGE plpgsql AS $$
DECLARE
    ahead bigint := hookline.position_at(p_to + interval '2s');
BEGIN
    IF p_from - (SELECT occurred_at FROM hookline.events WHERE position >= ahead ORDER BY position LIMIT 1) > greatest(
        interval '1 day', p_to - (SELECT occurred_at FROM hookline.events WHERE position < ahead ORDER BY position DESC LIMIT 1)) THEN
        RETURN p_from;
    END IF;
    INSERT INTO hookline.setbacks VALUES (p_position, p_from, p_to) ON CONFLICT DO NOTHING;
    RETURN p_to;
END $$;
