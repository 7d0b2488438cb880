-- Leaves a tenant's messages from a position on to the router, unless earlier ones wait already.
CREATE OR REPLACE FUNCTION hookline.defer(p_tenant text, p_position bigint) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    newest record;
BEGIN
    SELECT ctid, routed INTO newest FROM hookline.deferrals WHERE tenant = p_tenant ORDER BY position DESC, routed DESC LIMIT 1;
    IF newest.routed THEN
        UPDATE hookline.deferrals SET position = p_position, routed = false WHERE ctid = newest.ctid;
    -- Until the upgrade that brings deferrals is finished, the router reads the whole log.
    ELSIF NOT FOUND AND (SELECT finished >= 16 FROM hookline.schema_state WHERE only_row) THEN
        INSERT INTO hookline.deferrals VALUES (p_tenant, p_position, false);
    END IF;
END $$;
