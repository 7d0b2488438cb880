-- An endpoint's status as far as sending goes: while its tenant is suspended, an active one is as if paused.
CREATE OR REPLACE FUNCTION hookline.status_of(p_tenant text, p_status text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN p_status = 'active' AND hookline.terms_of(p_tenant) ? 'suspended' THEN 'paused' ELSE p_status END
$$;
