-- Keeps two counts of the backlog apart, and a count from bringing back a tenant that is being removed.
CREATE OR REPLACE FUNCTION hookline.lock_samples() RETURNS void LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock(32476744987207027) -- "samples" in ASCII
$$;
