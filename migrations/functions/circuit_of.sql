-- An endpoint's circuit with its last success, which a healthy endpoint does not write to its row each time.
CREATE OR REPLACE FUNCTION hookline.circuit_of(p_endpoint hookline.endpoints) RETURNS jsonb
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
BEGIN
    PERFORM hookline.check_fence(); -- every read of an endpoint comes here, so an outdated node cannot send to one
    RETURN p_endpoint.circuit || jsonb_strip_nulls(jsonb_build_object('last_success', greatest(
        (p_endpoint.circuit ->> 'last_success')::timestamptz,
        (SELECT last_success FROM hookline.endpoint_snapshots WHERE id = p_endpoint.id),
        (SELECT CASE WHEN result = 'succeeded' THEN started_at + duration_us * interval '1 microsecond' END
         FROM hookline.events WHERE endpoint_id BETWEEN p_endpoint.id AND p_endpoint.id AND result IS NOT NULL
         ORDER BY endpoint_id DESC, position DESC LIMIT 1))));
END $$;
