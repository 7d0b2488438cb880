package pg

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/internal/failures"
)

// failureLifetime is how long a stored failure counts after its node last confirmed it.
const failureLifetime = 10 * watchInterval

// StoredFailure is what a node has said of work that keeps failing.
type StoredFailure struct {
	Node                            uuid.UUID
	Work, Complaint, Subject, Error string
	For                             time.Duration
}

// storeFailures replaces this node's, and removes those that others have left behind.
func (db *DB) storeFailures(ctx context.Context, failing []failures.Failure) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	var batch pgx.Batch
	batch.Queue(`DELETE FROM hookline.failures WHERE (node_id, work) IN (SELECT node_id, work FROM hookline.failures
		WHERE node_id = $1 OR noted_at NOT BETWEEN now() - $2::interval AND now() + $2::interval FOR UPDATE SKIP LOCKED)`, db.Node, failureLifetime)
	for _, f := range failing {
		text := strings.ToValidUTF8(strings.ReplaceAll(f.Err.Error(), "\x00", ""), "?")
		batch.Queue(`INSERT INTO hookline.failures VALUES ($1, $2, $3, $4, left($5, 1000), $6, now())`,
			db.Node, f.Work.Name, f.Work.Complaint, f.Subject, text, f.For)
	}
	return db.Writes.SendBatch(ctx, &batch).Close()
}

// StoredFailures returns what keeps failing on any node, longest first.
func (db *DB) StoredFailures(ctx context.Context) ([]StoredFailure, error) {
	rows, _ := db.Queries.Query(ctx, `SELECT node_id, work, complaint, subject, error, lasted FROM hookline.failures
		WHERE noted_at BETWEEN now() - $1::interval AND now() + $1::interval ORDER BY lasted DESC`, failureLifetime)
	stored, err := pgx.CollectRows(rows, pgx.RowToStructByPos[StoredFailure])
	return stored, Classify(err)
}
