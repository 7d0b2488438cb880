-- Shuts out all nodes below a version, unless one of them is running. Returns whether they are shut out.
CREATE OR REPLACE FUNCTION hookline.raise_fence(p_version integer) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '500ms' AS $$
BEGIN
    IF (SELECT fence FROM hookline.schema_state) >= p_version THEN
        RETURN true;
    END IF;
    PERFORM hookline.evict_expired(NULL);
    IF EXISTS (SELECT FROM hookline.nodes WHERE hookline.version_of(id::text) < p_version) THEN
        RETURN false;
    END IF;
    -- A heartbeat or an append that is under way either ends before these locks, or meets the fence.
    LOCK hookline.nodes IN SHARE ROW EXCLUSIVE MODE;
    PERFORM FROM hookline.log_head FOR UPDATE;
    UPDATE hookline.schema_state SET fence = greatest(fence, p_version)
    WHERE NOT EXISTS (SELECT FROM hookline.nodes WHERE hookline.version_of(id::text) < p_version);
    RETURN FOUND;
END $$;
