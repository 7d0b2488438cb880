-- An endpoint's circuit, with its last success. It is read from the log: a row that
-- held it would get a new version with each failure, and an old snapshot keeps them all.
CREATE OR REPLACE FUNCTION hookline.circuit_of(p_endpoint hookline.endpoints) RETURNS jsonb
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET enable_incremental_sort = off SET jit = off AS $$
DECLARE
    folded    record;
    v_circuit jsonb;
BEGIN
    PERFORM hookline.check_fence(); -- every read of an endpoint comes here, so an outdated node cannot send to one
    SELECT through, circuit, last_success INTO folded FROM hookline.endpoint_snapshots
    WHERE id BETWEEN p_endpoint.id AND p_endpoint.id ORDER BY id DESC, through DESC LIMIT 1;
    v_circuit := coalesce(
        -- Comparing rows does not say that endpoint_id is not null, which rules out the index of all the endpoint's events.
        (SELECT CASE WHEN position > greatest(p_endpoint.resumed, folded.through) THEN data END FROM hookline.events
         WHERE result IS NOT NULL AND data IS NOT NULL
           AND (endpoint_id, position) > (p_endpoint.id, 0) AND (endpoint_id, position) < (p_endpoint.id, 9223372036854775807)
         ORDER BY endpoint_id DESC, position DESC LIMIT 1),
        CASE WHEN folded.through >= p_endpoint.resumed THEN folded.circuit
             WHEN p_endpoint.resumed > p_endpoint.created THEN (SELECT data -> 'circuit' FROM hookline.events WHERE position = p_endpoint.resumed) END,
        '{}');
    RETURN v_circuit || jsonb_strip_nulls(jsonb_build_object('last_success', greatest(
        (v_circuit ->> 'last_success')::timestamptz, folded.last_success,
        (SELECT CASE WHEN result = 'succeeded' THEN started_at + duration_us * interval '1 microsecond' END
         FROM hookline.events WHERE endpoint_id BETWEEN p_endpoint.id AND p_endpoint.id AND result IS NOT NULL
         ORDER BY endpoint_id DESC, position DESC LIMIT 1))));
END $$;
