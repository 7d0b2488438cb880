-- An endpoint's next pending deliveries whose cause lies before p_before, in the order of its queue: all, or those of the named messages.
CREATE OR REPLACE FUNCTION hookline.backlog_after(
    p_endpoint uuid, p_cause bigint, p_message bigint, p_before bigint, p_named bigint[], p_with_type boolean, p_limit integer)
RETURNS TABLE (cause bigint, message bigint, type text)
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET enable_incremental_sort = off SET jit = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
        SELECT d.cause, d.message, CASE WHEN p_with_type THEN (SELECT type COLLATE "default" FROM hookline.events WHERE position = d.message) ELSE '' END
        FROM ((SELECT cause, message FROM hookline.backlog
               WHERE p_named IS NULL AND endpoint_id = p_endpoint AND (cause, message) > (p_cause, p_message) ORDER BY cause, message LIMIT p_limit)
              UNION ALL
              (SELECT b.cause, named.message FROM unnest(p_named) AS named (message),
                      LATERAL (SELECT cause FROM hookline.pending_of(named.message, p_endpoint) OFFSET 0) b
               WHERE (b.cause, named.message) > (p_cause, p_message) ORDER BY b.cause, named.message LIMIT p_limit)) d
        WHERE d.cause < p_before;
END $$;
