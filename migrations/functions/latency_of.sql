-- The parts of a delivery's latency as of an attempt, in microseconds: hookline, queue, held and receiver. Null if it has no split.
CREATE OR REPLACE FUNCTION hookline.latency_of(e hookline.events) RETURNS bigint[] LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN e.hookline_us IS NOT NULL THEN
        ARRAY[e.hookline_us, coalesce(e.queue_us, 0), coalesce(e.held_us, 0), e.duration_us + coalesce(e.earlier_us, 0)] END
$$;
