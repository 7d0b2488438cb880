-- What has happened since a node last looked, whichever node did it: the changes after p_position, and the
-- endpoints named by the verdicts between p_after and p_before. For each of p_tenants, where its deferred messages begin.
CREATE OR REPLACE FUNCTION hookline.follow(p_after bigint, p_before bigint, p_position bigint, p_tenants text[],
    OUT server timestamptz, OUT head bigint, OUT head_id uuid, OUT swept bigint, OUT verdict bigint, OUT changes jsonb,
    OUT endpoints uuid[], OUT tenants text[], OUT rewinds boolean[], OUT deferred_from bigint[])
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    SELECT pg_postmaster_start_time(), hookline.head(), position, (SELECT number FROM hookline.verdicts ORDER BY number DESC LIMIT 1)
    INTO server, head, swept, verdict FROM hookline.swept();
    head_id := (SELECT id FROM hookline.events WHERE position = head);
    IF least(verdict, p_before - 1) > p_after THEN
        SELECT array_agg(id), array_agg(coalesce((SELECT tenant FROM hookline.endpoints e WHERE e.id = named.id), '')), array_agg(rewound)
        INTO endpoints, tenants, rewinds
        FROM (SELECT DISTINCT unnest(endpoint_ids || woken) AS id, cancels OR hastened IS NOT NULL AS rewound
              FROM hookline.verdicts WHERE number > p_after AND number < p_before) named;
    END IF;
    IF head > p_position THEN
        changes := hookline.read_changes(NULL, p_position, head);
    END IF;
    IF cardinality(p_tenants) > 0 THEN
        deferred_from := ARRAY(SELECT coalesce((SELECT * FROM hookline.first_deferred(tenant)), 0) FROM unnest(p_tenants) AS tenant);
    END IF;
END $$;
