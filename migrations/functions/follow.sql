-- What has happened since a node last looked, whichever node did it.
CREATE OR REPLACE FUNCTION hookline.follow(p_verdict bigint, p_position bigint,
    OUT head bigint, OUT verdict bigint, OUT routed bigint,
    OUT woken_endpoints uuid[], OUT rewound_endpoints uuid[], OUT changed_endpoints uuid[], OUT erased_messages uuid[],
    OUT fan_outs jsonb)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
    head := greatest(p_position, (SELECT position FROM hookline.events ORDER BY position DESC LIMIT 1));
    SELECT number, through INTO verdict, routed FROM hookline.verdicts ORDER BY number DESC LIMIT 1;
    IF verdict > p_verdict THEN
        SELECT array_agg(id) FILTER (WHERE NOT rewinds), array_agg(id) FILTER (WHERE rewinds)
        INTO woken_endpoints, rewound_endpoints
        FROM (SELECT DISTINCT unnest(endpoint_ids || woken) AS id, cancels OR hastened IS NOT NULL AS rewinds
              FROM hookline.verdicts WHERE number > p_verdict) touched;
        SELECT jsonb_object_agg(key, value) INTO fan_outs FROM hookline.verdicts, jsonb_each(fan_out) WHERE number > p_verdict;
    END IF;
    IF head > p_position THEN
        SELECT array_agg(endpoint_id) FILTER (WHERE data ? 'settings' AND kind <> 'endpoint.created'),
               array_agg((data ->> 'message_id')::uuid) FILTER (WHERE kind = 'message.erased')
        INTO changed_endpoints, erased_messages
        FROM (SELECT * FROM hookline.events WHERE position > p_position AND kind > 'attempt.finished' ORDER BY position OFFSET 0) c;
    END IF;
END $$;
