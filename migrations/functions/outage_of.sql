-- Of an endpoint that Hookline has disabled: the position after which its attempts failed in that outage,
-- and the one after which it collected nothing. retained_since is set if retention has taken the start.
CREATE OR REPLACE FUNCTION hookline.outage_of(p_tenant text, p_endpoint uuid,
    OUT failed_after bigint, OUT missed_after bigint, OUT retained_since timestamptz)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off AS $$
DECLARE
    disabled    bigint;
    disabled_at timestamptz;
BEGIN
    SELECT position, occurred_at INTO disabled, disabled_at FROM hookline.events
    WHERE kind > 'attempt.finished' AND endpoint_id BETWEEN p_endpoint AND p_endpoint AND kind::text = 'endpoint.disabled'
    ORDER BY endpoint_id DESC, position DESC LIMIT 1;
    IF NOT FOUND THEN
        SELECT position, nullif(occurred_at, '-infinity') + interval '1 microsecond' INTO disabled, retained_since FROM hookline.retention;
    END IF;
    -- The attempt that disabled it is among those of the same commit, and says when the failures began.
    SELECT least(disabled, min(position) - 1, hookline.position_at(min((data ->> 'failing_since')::timestamptz)) - 1) INTO failed_after
    FROM (SELECT position, occurred_at, data FROM hookline.events
          WHERE result IS NOT NULL AND data IS NOT NULL AND endpoint_id BETWEEN p_endpoint AND p_endpoint AND position < disabled
          ORDER BY endpoint_id DESC, position DESC LIMIT 400) last
    WHERE occurred_at = disabled_at;
    -- As late as possible, so that it shows whether another replay starts early enough.
    missed_after := coalesce(
        (SELECT position - 1 FROM hookline.events
         WHERE kind = 'message.published' AND tenant = ANY (ARRAY[p_tenant COLLATE "C"]) AND position > disabled ORDER BY tenant, position LIMIT 1),
        (SELECT position FROM hookline.events ORDER BY position DESC LIMIT 1), disabled);
END $$;
