-- Whether a task cancels an endpoint's deliveries that have this cause.
CREATE OR REPLACE FUNCTION hookline.is_cancelled(p_endpoint uuid, p_cause bigint) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM hookline.tasks WHERE endpoint_id = p_endpoint AND first_cause <= p_cause AND last_cause >= p_cause);
END $$;
