-- Takes back one try, which has changed nothing. The claim goes with the last.
CREATE OR REPLACE FUNCTION hookline.release_claim(p_id uuid) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    UPDATE hookline.claims SET tries = tries - 1 WHERE id = p_id;
    DELETE FROM hookline.claims WHERE id = p_id AND tries = 0;
    IF FOUND THEN
        DELETE FROM hookline.sealed WHERE id = p_id;
    END IF;
END $$;
