-- The low-water mark of routing: every tenant's messages up to here have their deliveries.
CREATE OR REPLACE FUNCTION hookline.routed_through() RETURNS bigint
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    RETURN coalesce((SELECT position - 1 FROM hookline.deferrals WHERE NOT routed ORDER BY position LIMIT 1), hookline.head());
END $$;
