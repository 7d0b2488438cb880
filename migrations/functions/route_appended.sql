-- The part of an append that routes. Message n has position p_base + n, unless it is among p_left_out.
--
-- The publisher has matched each tenant's messages (t_*) against its endpoints as of the
-- position t_basis, on the start of the server p_server, or has not: then the basis is -1.
-- Its matches (d_*) stand if the tenant's endpoints have not changed since, and none of its
-- messages waits for the router. Otherwise all its messages in this batch are deferred.
CREATE OR REPLACE FUNCTION hookline.route_appended(
    p_base bigint, p_at timestamptz, p_left_out integer[], m_id uuid[], m_tenant text[], m_lane bigint[],
    p_server timestamptz, t_tenant text[], t_basis bigint[],
    d_message integer[], d_endpoint uuid[], d_delivers boolean[], d_erred boolean[],
    OUT deferred text[], OUT verdict bigint, OUT last_change bigint, OUT server timestamptz)
LANGUAGE plpgsql AS $$
DECLARE
    lowest_basis bigint; -- below it, retention may have removed changes
    oldest_basis bigint;
    changed      jsonb;
    positions    bigint[];
BEGIN
    -- No basis from another server is high enough: its log may have been longer than this one.
    SELECT v.number, v.last_change, v.server, CASE WHEN v.server = p_server THEN r.position ELSE 9223372036854775807 END
    INTO verdict, last_change, server, lowest_basis
    FROM hookline.next_verdict() v, hookline.swept() r;

    IF last_change > ANY (t_basis) THEN
        oldest_basis := (SELECT min(basis) FROM unnest(t_basis) AS basis WHERE basis >= lowest_basis);
        SELECT jsonb_object_agg(tenant, position) INTO changed -- of several, the last counts
        FROM (SELECT tenant, position, kind FROM hookline.events WHERE position > oldest_basis AND kind > 'attempt.finished'
              ORDER BY position OFFSET 0) changes
        WHERE hookline.changes_subscribers(kind);
    END IF;
    deferred := ARRAY(
        SELECT tenant FROM (SELECT unnest(t_tenant) AS tenant, unnest(t_basis) AS basis) t
        WHERE basis < lowest_basis OR basis < (changed ->> tenant)::bigint OR EXISTS (SELECT FROM hookline.first_deferred(t.tenant)));
    IF cardinality(deferred) > 0 THEN
        PERFORM hookline.defer(tenant, p_base + min(index)) FROM unnest(m_tenant) WITH ORDINALITY AS m (tenant, index)
        WHERE tenant = ANY (deferred) AND index <> ALL (p_left_out) GROUP BY tenant;
        p_left_out := p_left_out || ARRAY(
            SELECT index::integer FROM unnest(m_tenant) WITH ORDINALITY AS m (tenant, index) WHERE tenant = ANY (deferred));
    END IF;

    IF true = ANY (d_erred) THEN
        PERFORM hookline.count_filter_errors(ARRAY(
            SELECT endpoint_id FROM unnest(d_message, d_endpoint, d_erred) AS d (index, endpoint_id, erred)
            WHERE erred AND index <> ALL (p_left_out)));
    END IF;
    IF cardinality(p_left_out) > 0 OR false = ANY (d_delivers) THEN
        SELECT array_agg(index), array_agg(endpoint_id), array_agg(erred) INTO d_message, d_endpoint, d_erred
        FROM unnest(d_message, d_endpoint, d_delivers, d_erred) AS d (index, endpoint_id, delivers, erred)
        WHERE delivers AND index <> ALL (p_left_out);
    END IF;
    IF d_message IS NULL THEN
        verdict := 0;
        RETURN;
    END IF;
    positions := ARRAY(SELECT p_base + unnest(d_message));
    INSERT INTO hookline.backlog (endpoint_id, cause, message, message_id, lane, queued_at, undecided)
    SELECT endpoint_id, p_base + index, p_base + index, m_id[index], m_lane[index], p_at, erred
    FROM (SELECT unnest(d_message) AS index, unnest(d_endpoint) AS endpoint_id, unnest(d_erred) AS erred) d;
    INSERT INTO hookline.verdicts (number, through, decided_at, endpoint_ids, causes, messages, undecided)
    VALUES (verdict, positions[cardinality(positions)], p_at, d_endpoint, positions, positions, CASE WHEN true = ANY (d_erred) THEN d_erred END);
END $$;
