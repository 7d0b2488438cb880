-- Refuses a node that the schema has moved past. Any other session passes, such as an operator's.
CREATE OR REPLACE FUNCTION hookline.check_fence() RETURNS void LANGUAGE plpgsql STABLE AS $$
DECLARE
    session text := current_setting('application_name');
BEGIN
    IF session LIKE 'hookline ________-____-____-____-____________' THEN
        IF hookline.version_of(right(session, 36)) < (SELECT fence FROM hookline.schema_state WHERE only_row) THEN
            RAISE 'a newer hookline has upgraded the database: stop this process' USING ERRCODE = 'object_not_in_prerequisite_state';
        END IF;
    END IF;
END $$;
