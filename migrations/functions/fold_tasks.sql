-- What the table of tasks should hold, by the log and the verdicts.
CREATE OR REPLACE FUNCTION hookline.fold_tasks()
RETURNS TABLE ("position" bigint, kind hookline.event_kind, endpoint_id uuid, first_cause bigint, last_cause bigint, message bigint,
               progress bigint, queued bigint, skipped bigint, done boolean)
LANGUAGE sql STABLE AS $$
    SELECT e.position, e.kind, e.endpoint_id, t.*,
           coalesce(steps.progress, 0), coalesce(steps.queued, 0), coalesce(steps.skipped, 0), coalesce(steps.done, false)
    FROM hookline.events e CROSS JOIN hookline.task_of(e.position, e.kind, e.data) t
    LEFT JOIN (
        SELECT task, max(progress) AS progress, sum(CASE WHEN cancels THEN 0 ELSE cardinality(messages) END + named) AS queued,
               sum(skipped) AS skipped, bool_or(done) AS done
        FROM hookline.verdicts WHERE task IS NOT NULL GROUP BY task) steps ON steps.task = e.position
    WHERE e.kind > 'attempt.finished'
$$;
