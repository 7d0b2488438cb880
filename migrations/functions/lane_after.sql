-- The pending deliveries of a lane, in order. p_ended may say how far it has ended: {lane: {Cause, Message}}. Postgres inlines it.
CREATE OR REPLACE FUNCTION hookline.lane_after(p_endpoint uuid, p_lane bigint, p_ended jsonb) RETURNS SETOF hookline.backlog
LANGUAGE sql STABLE AS $$
    SELECT * FROM hookline.backlog
    WHERE endpoint_id = p_endpoint AND lane <> 0 AND lane <= p_lane AND (lane, cause, message) > (
        p_lane, coalesce((p_ended -> p_lane::text -> 'Cause')::bigint, -1), coalesce((p_ended -> p_lane::text -> 'Message')::bigint, -1))
    ORDER BY lane, cause, message
$$;
