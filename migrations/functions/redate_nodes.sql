-- Before a node's heartbeat: gives another p_ttl to the peers whose expiry says nothing about them. One is further
-- ahead than any lease, so the clock was set back. Or this node has expired too, as all do when the clock jumps ahead.
CREATE OR REPLACE FUNCTION hookline.redate_nodes(p_id uuid, p_ttl interval) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    moment   timestamptz := clock_timestamp();
    misdated uuid[] := ARRAY(
        SELECT id FROM hookline.nodes WHERE id <> p_id AND (
            expires_at > moment + interval '62s' OR
            expires_at < moment + p_ttl AND (SELECT expires_at < moment FROM hookline.nodes WHERE id = p_id))
        FOR NO KEY UPDATE SKIP LOCKED);
BEGIN
    IF cardinality(misdated) > 0 THEN
        UPDATE hookline.nodes SET expires_at = moment + p_ttl WHERE id = ANY (misdated);
    END IF;
END $$;
