-- What stands for the idempotency key of an erased message. No real key has a control character.
CREATE OR REPLACE FUNCTION hookline.hashed_key(p_key text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT chr(1) || encode(sha256(convert_to(p_key, 'UTF8')), 'hex')
$$;
