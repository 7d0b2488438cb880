-- The last event that retention has passed, and its time. The index finds the
-- row's newest version first, however many an old snapshot keeps. Postgres inlines it.
CREATE OR REPLACE FUNCTION hookline.swept() RETURNS TABLE ("position" bigint, occurred_at timestamptz) LANGUAGE sql STABLE AS $$
    SELECT position, occurred_at FROM hookline.retention ORDER BY position DESC LIMIT 1
$$;
