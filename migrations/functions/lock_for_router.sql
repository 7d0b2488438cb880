-- Takes the log's head, under which verdicts are numbered, for the router of an epoch. Whoever
-- will lock pending deliveries calls this first: an append takes the head and then those.
CREATE OR REPLACE FUNCTION hookline.lock_for_router(p_epoch bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true); -- nothing is sent that a crash could take back
    END IF;
    PERFORM FROM hookline.log_head FOR UPDATE;
    IF p_epoch <> (SELECT epoch FROM hookline.leases WHERE partition = 16) THEN
        RAISE 'another router has taken over' USING ERRCODE = 'serialization_failure';
    END IF;
END $$;
