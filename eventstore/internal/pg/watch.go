package pg

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/hookline/hookline/internal/failures"
	"github.com/hookline/hookline/internal/wait"
)

const (
	watchInterval = 2 * time.Second
	// roomWait is long enough for the other nodes to notice one that starts.
	roomWait, roomPoll = 3 * watchInterval, 100 * time.Millisecond
)

// Watch follows the room that Postgres has for this node, and stores what keeps failing, until Close.
// It returns an error if there is too little room to begin.
func (db *DB) Watch(ctx context.Context) error {
	if _, err := backoff.Retry(ctx, func() (struct{}, error) {
		if err := db.survey(ctx); err != nil && !TooManyConnections(err) {
			return struct{}{}, backoff.Permanent(Classify(err))
		}
		return struct{}{}, db.checkServing()
	}, backoff.WithBackOff(backoff.NewConstantBackOff(roomPoll)), backoff.WithMaxElapsedTime(roomWait)); err != nil {
		return err
	}
	ctx, db.stopWatch = context.WithCancel(context.WithoutCancel(ctx))
	db.watching.Go(func() {
		for stored, fewest := false, db.budget.total; wait.Sleep(ctx, watchInterval); {
			if err := db.survey(ctx); err == nil || TooManyConnections(err) { // the lease reports an outage
				db.Failures.Report(failures.Connections, db.budget.shortage())
			}
			if allowed := db.budget.allowed.Load(); allowed < fewest {
				fewest = allowed
				db.Log.Warn("Postgres is short of connections: using fewer", "connections", allowed, "of", db.budget.total)
			}
			if failing := db.Failures.Failing(); stored || len(failing) > 0 {
				stored = db.storeFailures(ctx, failing) != nil || len(failing) > 0
			}
		}
	})
	return nil
}

// survey fits the budget to the tightest of the limits of the server, the database and the role.
func (db *DB) survey(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, StatementTimeout)
	defer cancel()
	conn, err := db.Writes.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	var (
		backend    uint32
		free, ours int64
	)
	// Of another role's sessions Postgres shows only the user and the database. Its own processes lack one of those.
	if err := conn.Conn().QueryRow(ctx, `
		SELECT pg_backend_pid(), ours, least(
			current_setting('max_connections')::int - everywhere - current_setting('superuser_reserved_connections')::int
				- coalesce(current_setting('reserved_connections', true)::int, 0),
			CASE WHEN NOT rolsuper THEN least(nullif(datconnlimit, -1) - here, nullif(rolconnlimit, -1) - of_role) END)
		FROM pg_roles r, pg_database d, LATERAL (
			SELECT count(*) AS everywhere, count(*) FILTER (WHERE datid = d.oid) AS here, count(*) FILTER (WHERE usesysid = r.oid) AS of_role,
			       count(*) FILTER (WHERE application_name = current_setting('application_name')) AS ours
			FROM pg_stat_get_activity(NULL) WHERE datid IS NOT NULL AND usesysid IS NOT NULL AND leader_pid IS NULL) sessions
		WHERE rolname = session_user AND datname = current_database()`).Scan(&backend, &ours, &free); err != nil {
		return err
	}
	if backend != conn.Conn().PgConn().PID() { // a pooler, whose limit only a refusal shows
		db.budget.allow(db.budget.allowed.Load() + 1)
		return nil
	}
	open, _ := db.budget.count() // Postgres may still count sessions that this node has given up
	db.budget.fit(min(ours, open) + free)
	db.budget.closeSurplus(ctx)
	return nil
}

// checkServing returns an error while delivery leaves the API no connection.
func (db *DB) checkServing() error {
	if db.budget.allowed.Load() < servingConnections {
		return db.budget.starved()
	}
	return nil
}
