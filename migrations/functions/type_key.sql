-- What stands for the endpoint in a type's rows of hookline.stats. No endpoint's id, which begins with a time, is as high.
CREATE OR REPLACE FUNCTION hookline.type_key(p_type text) RETURNS uuid LANGUAGE sql STABLE AS $$
    SELECT ('ffff' || left(encode(sha256(convert_to(p_type, 'UTF8')), 'hex'), 28))::uuid
$$;
