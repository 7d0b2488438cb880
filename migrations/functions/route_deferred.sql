-- Creates the deliveries of a tenant's deferred messages from p_first to p_last. Returns
-- where those that still wait begin, or 0. The head is taken only for the last moment.
CREATE OR REPLACE FUNCTION hookline.route_deferred(
    p_epoch bigint, p_tenant text, p_first bigint, p_last bigint,
    p_endpoints uuid[], p_messages bigint[], p_message_ids uuid[], p_lanes bigint[], p_queued_at timestamptz[], p_undecided boolean[],
    p_erred uuid[], OUT verdict bigint, OUT last_change bigint, OUT server timestamptz, OUT deferred_from bigint)
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET jit = off SET lock_timeout = '5s' AS $$
BEGIN
    INSERT INTO hookline.backlog (endpoint_id, cause, message, message_id, lane, queued_at, undecided)
    SELECT unnest(p_endpoints), unnest(p_messages), unnest(p_messages), unnest(p_message_ids), unnest(p_lanes), unnest(p_queued_at),
           unnest(p_undecided);

    PERFORM hookline.lock_for_router(p_epoch);
    deferred_from := coalesce((
        SELECT position FROM hookline.events
        WHERE kind = 'message.published' AND tenant <= p_tenant COLLATE "C" AND (tenant, position) > (p_tenant COLLATE "C", p_last)
        ORDER BY tenant, position LIMIT 1), 0);
    UPDATE hookline.deferrals SET position = greatest(deferred_from, p_last), routed = deferred_from = 0
    WHERE tenant = p_tenant COLLATE "C" AND position = p_first AND NOT routed;
    IF NOT FOUND THEN
        RAISE 'those messages have been routed' USING ERRCODE = 'serialization_failure';
    END IF;
    IF cardinality(p_erred) > 0 THEN
        PERFORM hookline.count_filter_errors(p_erred);
    END IF;
    SELECT * INTO verdict, last_change, server FROM hookline.next_verdict();
    INSERT INTO hookline.verdicts (number, through, endpoint_ids, causes, messages, undecided)
    VALUES (verdict, p_last, p_endpoints, p_messages, p_messages, CASE WHEN true = ANY (p_undecided) THEN p_undecided END);
END $$;
