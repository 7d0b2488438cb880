-- Adds an entry to the audit trail, unless it is null. It returns true, so that a statement
-- can call it for the row that it has changed: in RETURNING, or in the WHERE of a last SELECT.
CREATE OR REPLACE FUNCTION hookline.audit(p_entry jsonb) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    IF p_entry IS NOT NULL THEN
        INSERT INTO hookline.audit (occurred_at, tenant, entry) VALUES (clock_timestamp(), p_entry ->> 'tenant', p_entry - 'tenant');
    END IF;
    RETURN true;
END $$;
