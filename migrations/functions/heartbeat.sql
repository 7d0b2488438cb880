-- Renews a node, evicts expired ones, gives up the leases that the node no longer holds but for the
-- endpoints that it is finishing, and claims the free ones that it wants. Returns the epoch of each
-- lease, null where it is not this node's, the endpoints of those that an earlier owner is finishing,
-- the other live nodes, the id of the key that seals secrets, and when the server started.
--
-- A node whose upgrade is not finished gets no lease, and older nodes see it as one that does not deliver.
CREATE OR REPLACE FUNCTION hookline.heartbeat(
    p_id uuid, p_beat bigint, p_ttl interval, p_delivers boolean, p_address text, p_held smallint[], p_wanted smallint[],
    p_finishing uuid[], p_finishing_partitions smallint[], p_keys bytea[],
    OUT epochs bigint[], OUT finishing uuid[], OUT peers jsonb, OUT upgrading boolean, OUT sealing_key bytea, OUT server timestamptz)
LANGUAGE plpgsql SET lock_timeout = '2s' SET jit = off AS $$
BEGIN
    server := pg_postmaster_start_time();
    upgrading := hookline.version_of(p_id::text) > (SELECT finished FROM hookline.schema_state);
    PERFORM hookline.redate_nodes(p_id, p_ttl);
    INSERT INTO hookline.nodes AS n (id, beat, expires_at, delivers, address, keys)
    VALUES (p_id, p_beat, clock_timestamp() + p_ttl, p_delivers AND NOT upgrading, p_address, p_keys)
    ON CONFLICT (id) DO UPDATE
        SET beat = excluded.beat, expires_at = excluded.expires_at, delivers = excluded.delivers, address = excluded.address
        WHERE n.beat < excluded.beat;
    IF NOT FOUND THEN
        RAISE 'heartbeat % was overtaken', p_beat;
    END IF;
    PERFORM hookline.evict_expired(p_id);
    sealing_key := (SELECT substring(bytes FOR 5) FROM hookline.sealed WHERE id = '00000000-0000-0000-0000-000000000000');

    DELETE FROM hookline.finishing WHERE node_id = p_id AND endpoint_id NOT IN (SELECT unnest(p_finishing));
    -- Only as the lease goes can an endpoint be kept: a node that was evicted has no claim to any.
    WITH freed AS (UPDATE hookline.leases SET node_id = NULL WHERE node_id = p_id AND partition <> ALL (p_held) RETURNING partition, epoch)
    INSERT INTO hookline.finishing
    SELECT id, partition, epoch, p_id FROM freed JOIN unnest(p_finishing, p_finishing_partitions) AS busy (id, partition) USING (partition)
    ON CONFLICT DO NOTHING;
    IF NOT upgrading AND sealing_key = ANY (p_keys)
       AND EXISTS (SELECT FROM hookline.leases WHERE node_id IS NULL AND partition = ANY (p_wanted)) THEN
        -- Appends check epochs under this lock, so the new owner sees all that the old one wrote.
        PERFORM FROM hookline.log_head FOR UPDATE;
        -- By a random step, so that an epoch which a failover has lost is not given out again.
        UPDATE hookline.leases SET node_id = p_id, epoch = epoch + 1 + (random() * 1e8)::bigint
        WHERE node_id IS NULL AND partition = ANY (p_wanted);
    END IF;

    SELECT array_agg(CASE WHEN node_id = p_id THEN epoch END ORDER BY partition) INTO epochs FROM hookline.leases;
    finishing := ARRAY(SELECT endpoint_id FROM hookline.finishing f WHERE epochs[f.partition + 1] IS NOT NULL);
    SELECT coalesce(jsonb_agg(jsonb_build_object('id', id, 'member', member, 'delivers', delivers, 'address', address,
        'version', hookline.version_of(id::text),
        'works_in', ARRAY(SELECT partition FROM hookline.leases WHERE node_id = nodes.id
                          UNION SELECT partition FROM hookline.finishing WHERE node_id = nodes.id)) ORDER BY id), '[]')
    INTO peers FROM hookline.nodes WHERE id <> p_id;
END $$;
