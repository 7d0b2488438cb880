-- Makes removals take turns, with each other and with the steps of replays. From
-- then on a step gives way before Postgres could end a deadlock at the appender's cost.
CREATE OR REPLACE FUNCTION hookline.begin_removal() RETURNS hookline.retention LANGUAGE plpgsql AS $$
DECLARE
    passed hookline.retention;
BEGIN
    PERFORM set_config('lock_timeout', '5s', true);
    PERFORM FROM hookline.stats_offset FOR UPDATE; -- deleting events will need it
    SELECT * INTO passed FROM hookline.retention FOR UPDATE;
    PERFORM set_config('lock_timeout', '250ms', true);
    RETURN passed;
END $$;
