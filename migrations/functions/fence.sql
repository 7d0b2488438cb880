-- The trigger on each table that keeps outdated nodes from writing.
CREATE OR REPLACE FUNCTION hookline.fence() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM hookline.check_fence();
    RETURN NULL;
END $$;
