-- Refuses a verdict that does not follow the last one. Of two that both do, the primary key refuses one.
CREATE OR REPLACE FUNCTION hookline.check_verdict(p_number bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true); -- nothing is sent that a crash could take back
    END IF;
    IF p_number <> (SELECT number + 1 FROM hookline.verdicts ORDER BY number DESC LIMIT 1) THEN
        RAISE 'verdict % does not follow the last one', p_number USING ERRCODE = 'serialization_failure';
    END IF;
END $$;
