package nodes

import (
	"context"
	"errors"
	"log/slog"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// ErrRestored means that the database is a copy which nobody has adopted.
var ErrRestored = errors.New("this database is a restored copy, and may send what was delivered or erased since its backup: " +
	"look at it with HOOKLINE_DELIVERY=off; to have it deliver, stop the original's servers and run `hookline adopt`")

// copiedSQL is true in a restored dump, a logical replica and a copy from a template. It is null without a mark.
//
// A physical replica and pg_upgrade keep the database's OID, the table's OID and each row's xmin. The system
// identifier is of no use: pg_upgrade changes it, and clusters made from one image share it. A restore into a
// fresh cluster can meet the same numbers by chance, but it loads both rows in one transaction.
const copiedSQL = `(
	SELECT count(*) <> 2 OR count(*) FILTER (WHERE xmin = written_by) <> 1
	       OR bool_or(relation <> tableoid OR database <> (SELECT oid FROM pg_database WHERE datname = current_database()))
	FROM hookline.birthplace HAVING count(*) > 0)`

// unmarkedCopySQL judges a database of the first release. It was restored if its migrations seem to be the work
// of one transaction, and has been in service since if its last attempt was not loaded with its first event.
const unmarkedCopySQL = `CASE
	WHEN (SELECT count(DISTINCT xmin::text) FROM hookline.migrations WHERE version_id <= 9) > 1 THEN false
	ELSE ((SELECT xmin FROM hookline.events WHERE kind = 'attempt.finished' ORDER BY position DESC LIMIT 1) =
	      (SELECT xmin FROM hookline.events ORDER BY position LIMIT 1)) IS NOT FALSE END`

// markBirthplaceSQL writes the second row under a savepoint, which has a transaction id of its own.
const markBirthplaceSQL = `
	DELETE FROM hookline.birthplace;
	INSERT INTO hookline.birthplace SELECT oid, 'hookline.birthplace'::regclass, pg_current_xact_id()::xid
	FROM pg_database WHERE datname = current_database();
	SAVEPOINT second_row;
	INSERT INTO hookline.birthplace TABLE hookline.birthplace`

// disownOutboxesSQL leaves the outboxes to the original. The first release knew its own by their notes alone.
const disownOutboxesSQL = `
	UPDATE hookline.outboxes SET ours = false;
	INSERT INTO hookline.outboxes SELECT DISTINCT outbox, outbox, false FROM hookline.outbox_rows ON CONFLICT DO NOTHING;`

// Installation is a database as the one that delivers, and that drains its outboxes.
type Installation struct{ db *pg.Lane }

// Installation shares the store's connections.
func (s *Store) Installation() Installation { return Installation{s.db.Queries} }

// WithInstallation connects to a migrated database without opening a Store, and so needs no key.
func WithInstallation(ctx context.Context, config *pgx.ConnConfig, use func(Installation) error) error {
	db, err := pg.Connect(ctx, config, 0, nil, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer db.Close()
	return use(Installation{db.Queries})
}

// Check returns ErrRestored for a copy, and changes nothing.
func (i Installation) Check(ctx context.Context) error {
	_, err := i.check(ctx)
	return err
}

func (i Installation) check(ctx context.Context) (marked bool, err error) {
	var isCopy bool
	err = i.db.QueryRow(ctx, `SELECT coalesce(`+copiedSQL+`, `+unmarkedCopySQL+`), EXISTS (TABLE hookline.birthplace)`).Scan(&isCopy, &marked)
	if err != nil || !isCopy {
		return marked, pg.Classify(err)
	}
	return marked, ErrRestored
}

// Settle is Check for a server that starts. It marks an original, so that copies of it will be known.
func (i Installation) Settle(ctx context.Context) error {
	if marked, err := i.check(ctx); err != nil || marked {
		return err
	}
	return i.mark(ctx, markBirthplaceSQL)
}

// Adopt makes a copy an installation of its own, without an outbox. It reports whether the database was a copy.
func (i Installation) Adopt(ctx context.Context) (wasCopy bool, err error) {
	if err := i.Settle(ctx); !errors.Is(err, ErrRestored) {
		return false, err
	}
	return true, i.mark(ctx, disownOutboxesSQL+markBirthplaceSQL)
}

func (i Installation) mark(ctx context.Context, statements string) error {
	ctx, cancel := context.WithTimeout(ctx, pg.StatementTimeout)
	defer cancel()
	// One message, so that a process which freezes cannot keep the lock.
	_, err := i.db.Exec(ctx, `BEGIN; LOCK hookline.birthplace IN EXCLUSIVE MODE;`+statements+`; COMMIT`)
	return pg.Classify(err)
}

// OutboxClaim looks up an outbox's id. One that was never marked is this installation's if it has drained it.
func (i Installation) OutboxClaim(ctx context.Context, id [16]byte) (claim engine.OutboxClaim, err error) {
	err = i.db.QueryRow(ctx, `
		SELECT coalesce(ours, EXISTS (SELECT FROM hookline.outbox_rows WHERE outbox = $1)), coalesce(notes, $1)
		FROM (SELECT) AS one LEFT JOIN hookline.outboxes ON id = $1`, id).Scan(&claim.Ours, &claim.Notes)
	return claim, pg.Classify(err)
}

// ClaimOutbox records a new id as that of an outbox of this installation.
func (i Installation) ClaimOutbox(ctx context.Context, id, notes [16]byte) error {
	// An outbox whose mark a crash had undone here would be nobody's.
	_, err := i.db.Exec(ctx, `INSERT INTO hookline.outboxes SELECT $1, $2, true
		WHERE current_setting('synchronous_commit') <> 'off' OR set_config('synchronous_commit', 'on', true) = 'on'`, id, notes)
	return pg.Classify(err)
}
