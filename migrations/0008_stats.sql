-- Statistics: counts and histograms by minute and by hour, for each endpoint, each tenant and all of them.
--
-- The table always equals hookline.stats_of_log(0, through): a pure function of
-- the events that are in the log now, up to hookline.stats_offset. Readers add
-- the events beyond the offset themselves.
--
-- Retention and the deletion of a tenant have nothing to trim: deleting events
-- subtracts them, by the trigger below, and rows that reach zero go. They must
-- keep to two rules. Delete under READ COMMITTED. And delete an endpoint's row
-- only after its attempts, in a later statement, since it names their tenant.

-- +goose Up

-- A histogram is one large number, with twelve decimal digits for the count of
-- each bin, the first bin lowest. So + and sum() merge histograms, at the speed
-- of C, and numeric does not store the empty bins at either end.
CREATE TABLE hookline.stats (
    tenant            text COLLATE "C",   -- empty: all tenants
    endpoint_id       uuid,               -- nil: all endpoints
    minutes           smallint,           -- 1 or 60
    start             timestamptz,        -- events count by when they entered the log
    messages          bigint NOT NULL,    -- across tenants, without those of _system
    attempts          bigint NOT NULL,
    succeeded         bigint NOT NULL,
    failed_deliveries bigint NOT NULL,
    latency           numeric NOT NULL,   -- from acceptance to the 2xx, without replays
    duration          numeric NOT NULL,   -- of attempts
    PRIMARY KEY (tenant, endpoint_id, minutes, start)
) WITH (fillfactor = 80);

CREATE TABLE hookline.stats_offset (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    through  bigint NOT NULL
);
INSERT INTO hookline.stats_offset (through) VALUES (0);

CREATE FUNCTION hookline.histogram_units() RETURNS numeric[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT ('1e' || 12 * bin)::numeric FROM generate_series(0, 143) AS bin);

-- The histogram of one value. Bin n starts at 2^(6 + n/4) microseconds; the first and the last are open-ended.
-- The added half keeps whole numbers off the bounds, where the machine's rounding would choose the bin.
CREATE FUNCTION hookline.histogram_of(microseconds float8) RETURNS numeric LANGUAGE sql IMMUTABLE
RETURN (hookline.histogram_units())[1 + least(143, floor(ln((greatest(microseconds, 64) + 0.5) / 64) * (4 / ln(2::float8)))::integer)];

-- The one definition of the statistics: a query for the rows that some events add up to. It is
-- text because no function can take a trigger's deleted rows. `source` is SQL, and never a user's.
-- +goose StatementBegin
CREATE FUNCTION hookline.stats_query(source text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
SELECT format($query$
    SELECT scope.tenant COLLATE "C" AS tenant, scope.endpoint_id, width.minutes,
           date_bin(width.minutes * interval '1 minute', m.start, 'epoch') AS start,
           sum(scope.messages)::bigint AS messages, sum(attempts)::bigint AS attempts, sum(succeeded)::bigint AS succeeded,
           sum(failed_deliveries)::bigint AS failed_deliveries,
           coalesce(sum(latency), 0) AS latency, coalesce(sum(duration), 0) AS duration
    FROM (
        SELECT coalesce(e.tenant, (SELECT tenant FROM hookline.endpoints WHERE id = e.endpoint_id)) AS tenant, e.endpoint_id,
               date_bin('1 minute', occurred_at, 'epoch') AS start,
               count(*) - count(result) AS messages, count(result) AS attempts,
               count(*) FILTER (WHERE result = 'succeeded') AS succeeded,
               count(*) FILTER (WHERE result = 'failed') AS failed_deliveries,
               sum(hookline.histogram_of(round(date_part('epoch', started_at - queued_at) * 1e6) + duration_us))
                   FILTER (WHERE result = 'succeeded' AND cause = message) AS latency,
               sum(hookline.histogram_of(duration_us)) FILTER (WHERE result IS NOT NULL) AS duration
        FROM (%s) e WHERE kind <= 'attempt.finished'
        GROUP BY e.tenant, e.endpoint_id, 3 OFFSET 0) m,
        LATERAL (VALUES ('', uuid '00000000-0000-0000-0000-000000000000', CASE m.tenant WHEN '_system' THEN 0 ELSE m.messages END),
                        (m.tenant, uuid '00000000-0000-0000-0000-000000000000', m.messages),
                        (m.tenant, m.endpoint_id, 0)) AS scope (tenant, endpoint_id, messages),
        (VALUES (1::smallint), (60::smallint)) AS width (minutes)
    WHERE scope.tenant IS NOT NULL AND scope.endpoint_id IS NOT NULL AND scope.messages + m.attempts > 0
    GROUP BY 1, 2, 3, 4$query$, source)
$$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION hookline.stats_of_log(p_after bigint, p_through bigint) RETURNS SETOF hookline.stats
LANGUAGE plpgsql STABLE SET enable_sort = off SET jit = off SET work_mem = '64MB' SET max_parallel_workers_per_gather = 0
SET enable_seqscan = off AS $$
BEGIN
    RETURN QUERY EXECUTE hookline.stats_query('SELECT * FROM hookline.events WHERE position > $1 AND position <= $2')
    USING p_after, p_through;
END $$;
-- +goose StatementEnd

-- Adds the next stretch of the log, and returns whether there is more.
-- +goose StatementBegin
CREATE FUNCTION hookline.roll_up_stats(p_span integer) RETURNS boolean
LANGUAGE plpgsql SET jit = off SET lock_timeout = '5s' AS $$
DECLARE
    head      bigint := (SELECT coalesce(max(position), 0) FROM hookline.events);
    v_after   bigint := (SELECT through FROM hookline.stats_offset);
    v_through bigint := least(head, v_after + p_span);
BEGIN
    IF v_through <= v_after THEN
        RETURN false;
    END IF;
    UPDATE hookline.stats_offset SET through = v_through WHERE through = v_after;
    IF NOT FOUND THEN
        RETURN true; -- another process took this stretch
    END IF;
    INSERT INTO hookline.stats AS s SELECT * FROM hookline.stats_of_log(v_after, v_through)
    ON CONFLICT (tenant, endpoint_id, minutes, start) DO UPDATE SET
        messages = s.messages + excluded.messages, attempts = s.attempts + excluded.attempts,
        succeeded = s.succeeded + excluded.succeeded, failed_deliveries = s.failed_deliveries + excluded.failed_deliveries,
        latency = s.latency + excluded.latency, duration = s.duration + excluded.duration;
    RETURN v_through < head;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION hookline.subtract_stats() RETURNS trigger
LANGUAGE plpgsql SET enable_sort = off SET enable_seqscan = off SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    v_through bigint;
    emptied   tid[];
BEGIN
    IF NOT EXISTS (SELECT FROM deleted_events WHERE kind <= 'attempt.finished') THEN
        RETURN NULL;
    END IF;
    -- With this lock, a step of the rollup has either counted these events already, or will not see them.
    SELECT through INTO v_through FROM hookline.stats_offset FOR UPDATE;
    EXECUTE format($query$
        WITH reduced AS (
            UPDATE hookline.stats s SET
                messages = s.messages - d.messages, attempts = s.attempts - d.attempts,
                succeeded = s.succeeded - d.succeeded, failed_deliveries = s.failed_deliveries - d.failed_deliveries,
                latency = s.latency - d.latency, duration = s.duration - d.duration
            FROM (%s) d,
                 LATERAL (SELECT ctid FROM hookline.stats WHERE tenant = d.tenant AND endpoint_id = d.endpoint_id
                            AND minutes = d.minutes AND start = d.start LIMIT 1) found
            WHERE s.ctid = found.ctid RETURNING s.ctid, s.messages + s.attempts AS remaining)
        SELECT array_agg(ctid) FROM reduced WHERE remaining = 0$query$,
        hookline.stats_query('SELECT * FROM deleted_events WHERE position <= $1')) INTO emptied USING v_through;
    DELETE FROM hookline.stats WHERE ctid = ANY (emptied);
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER subtract_stats AFTER DELETE ON hookline.events REFERENCING OLD TABLE AS deleted_events
FOR EACH STATEMENT EXECUTE FUNCTION hookline.subtract_stats();

-- One scope's statistics in steps, from one snapshot. All times are whole minutes. Empty steps are left out.
-- +goose StatementBegin
CREATE FUNCTION hookline.read_stats(p_tenant text, p_endpoint uuid, p_since timestamptz, p_until timestamptz, p_step interval)
RETURNS TABLE (start timestamptz, messages bigint, attempts bigint, succeeded bigint, failed_deliveries bigint, latency text, duration text)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_sort = off SET jit = off SET work_mem = '64MB'
SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    -- Hours serve as far as no step divides one.
    hours_until timestamptz := CASE
        WHEN date_bin('1 hour', p_since, 'epoch') = p_since AND extract(epoch FROM p_step) % 3600 = 0
        THEN date_bin('1 hour', p_until, 'epoch') ELSE p_since END;
    -- While a deleted tenant is being removed the stored rows still count it, so its successor's come from the log.
    tenant_floor bigint := hookline.tenant_floor(p_tenant);
    purging boolean := EXISTS (SELECT FROM hookline.tasks WHERE position = tenant_floor AND NOT done);
    tail_first bigint := greatest(CASE WHEN purging THEN tenant_floor ELSE (SELECT through + 1 FROM hookline.stats_offset) END,
                                  hookline.position_at(p_since));
    tail_last  bigint := hookline.position_at(p_until) - 1;
    tail text := CASE
        WHEN p_tenant = '' THEN 'SELECT * FROM hookline.events WHERE position BETWEEN $7 AND $8'
        WHEN p_endpoint <> '00000000-0000-0000-0000-000000000000' THEN
            'SELECT * FROM hookline.events WHERE endpoint_id = $2 AND position BETWEEN $7 AND $8'
        ELSE $query$
            SELECT * FROM hookline.events WHERE kind = 'message.published' AND tenant = $1 AND position BETWEEN $7 AND $8
            UNION ALL
            SELECT a.* FROM hookline.endpoints p,
                 LATERAL (SELECT * FROM hookline.events WHERE endpoint_id = p.id AND position BETWEEN $7 AND $8
                          ORDER BY endpoint_id, position OFFSET 0) a
            WHERE p.tenant = $1 AND p.created > $9 AND $7 <= $8$query$ END;
BEGIN
    RETURN QUERY EXECUTE format($query$
        SELECT date_bin($5, start, $3), sum(messages)::bigint, sum(attempts)::bigint, sum(succeeded)::bigint,
               sum(failed_deliveries)::bigint, sum(latency)::text, sum(duration)::text
        FROM (SELECT * FROM hookline.stats WHERE minutes = 60 AND start >= $3 AND start < $6 AND NOT $10
              UNION ALL
              SELECT * FROM hookline.stats WHERE minutes = 1 AND start >= $6 AND start < $4 AND NOT $10
              UNION ALL
              SELECT * FROM (%s) tail WHERE minutes = 1) s
        WHERE tenant = $1 AND endpoint_id = $2 GROUP BY 1$query$, hookline.stats_query(tail))
    USING p_tenant COLLATE "C", p_endpoint, p_since, p_until, p_step, hours_until, tail_first, tail_last, tenant_floor, purging;
END $$;
-- +goose StatementEnd
