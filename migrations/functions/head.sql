-- The last position in the log, also if retention has removed its event.
CREATE OR REPLACE FUNCTION hookline.head() RETURNS bigint
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    RETURN greatest((SELECT position FROM hookline.events ORDER BY position DESC LIMIT 1),
                    (SELECT position FROM hookline.swept()));
END $$;
