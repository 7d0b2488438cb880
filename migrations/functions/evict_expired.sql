-- Removes the nodes whose lease has run out, which frees their partitions.
CREATE OR REPLACE FUNCTION hookline.evict_expired(p_except uuid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    expired uuid;
BEGIN
    FOR expired IN SELECT id FROM hookline.nodes WHERE id IS DISTINCT FROM p_except AND expires_at < clock_timestamp() LOOP
        -- A frozen node may have stopped in the middle of a statement, holding locks.
        PERFORM pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE application_name = 'hookline ' || expired AND usename = current_user AND state <> 'idle';
        IF EXISTS (SELECT FROM hookline.finishing WHERE node_id = expired) THEN
            PERFORM FROM hookline.log_head FOR UPDATE; -- whoever takes over those endpoints sees all that it wrote
        END IF;
        DELETE FROM hookline.nodes WHERE id IN (
            SELECT id FROM hookline.nodes WHERE id = expired AND expires_at < clock_timestamp() FOR UPDATE SKIP LOCKED);
    END LOOP;
END $$;
