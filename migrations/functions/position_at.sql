-- The first position at or after a time, by bisection: time needs no index of its own.
-- What a clock dated ahead counts as no later than the time to which it was set back.
CREATE OR REPLACE FUNCTION hookline.position_at(moment timestamptz) RETURNS bigint
LANGUAGE plpgsql STABLE STRICT SET enable_seqscan = off SET enable_sort = off SET jit = off AS $$
DECLARE
    low  bigint := greatest(0, (SELECT position + 1 FROM hookline.swept() WHERE occurred_at < moment),
                            (SELECT position FROM hookline.setbacks WHERE set_to < moment ORDER BY position DESC LIMIT 1));
    high bigint := (SELECT coalesce(max(position), 0) + 1 FROM hookline.events);
    middle bigint;
BEGIN
    WHILE low < high LOOP
        middle := (low + high) / 2;
        IF (SELECT occurred_at FROM hookline.events WHERE position >= middle ORDER BY position LIMIT 1) < moment THEN
            low := middle + 1;
        ELSE
            high := middle;
        END IF;
    END LOOP;
    RETURN low;
END $$;
