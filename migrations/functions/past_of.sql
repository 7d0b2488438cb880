-- An endpoint's latest statuses, and then its latest attempts, each the oldest first: see engine.Past.
CREATE OR REPLACE FUNCTION hookline.past_of(p_endpoint uuid)
RETURNS TABLE (at timestamptz, status text, number smallint, due_at timestamptz, latency bigint[], circuit jsonb)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
        SELECT updated_at, settings ->> 'status', NULL::smallint, NULL::timestamptz, NULL::bigint[], NULL::jsonb
        FROM hookline.endpoint_snapshots WHERE id = p_endpoint ORDER BY through DESC LIMIT 1;
    RETURN QUERY
        SELECT occurred_at, data #>> '{settings,status}', NULL::smallint, NULL::timestamptz, NULL::bigint[], NULL::jsonb
        FROM (SELECT position, occurred_at, data FROM hookline.events WHERE kind > 'attempt.finished' AND endpoint_id = ANY (ARRAY[p_endpoint])
              ORDER BY endpoint_id DESC, position DESC LIMIT 64) changes
        WHERE data ? 'settings' ORDER BY position;
    RETURN QUERY
        SELECT (e).started_at + (e).duration_us * interval '1 microsecond', NULL::text, (e).number, (e).due_at, hookline.latency_of(e), (e).data
        FROM (SELECT e FROM hookline.events e WHERE endpoint_id = ANY (ARRAY[p_endpoint])
              ORDER BY endpoint_id DESC, position DESC LIMIT 64) latest
        WHERE (e).result IS NOT NULL ORDER BY (e).position;
END $$;
