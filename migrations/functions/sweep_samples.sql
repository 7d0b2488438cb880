-- Removes counts of the backlog that are older than p_age at p_now, and returns whether there may be more.
CREATE OR REPLACE FUNCTION hookline.sweep_samples(p_now timestamptz, p_age interval, p_budget integer) RETURNS boolean
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    old tid[] := ARRAY(SELECT ctid FROM hookline.backlog_samples WHERE NOT open AND start < p_now - p_age - interval '1 minute'
                       ORDER BY open, start LIMIT p_budget);
BEGIN
    IF cardinality(old) > 0 THEN
        DELETE FROM hookline.backlog_samples WHERE ctid = ANY (old);
    END IF;
    RETURN cardinality(old) = p_budget;
END $$;
