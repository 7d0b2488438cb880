-- For whoever holds the log's head: the next verdict's number, and what a node must know before it acts on that
-- verdict first hand. That is the position of the last change, and which start of the server all these belong to.
CREATE OR REPLACE FUNCTION hookline.next_verdict() RETURNS TABLE (number bigint, last_change bigint, server timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT (SELECT number + 1 FROM hookline.verdicts ORDER BY number DESC LIMIT 1),
           coalesce((SELECT position FROM hookline.events WHERE kind > 'attempt.finished' ORDER BY position DESC LIMIT 1), 0),
           pg_postmaster_start_time()
$$;
