package outbox

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
)

// markVersion is the UUID version of an id that an installation has put in. The first release's
// script made one of version 4, which says nothing about who drains it. Later ones make one of trustedVersion.
const markVersion = 7

var (
	errForeign = errors.New("the outbox belongs to another Hookline installation, so its rows are left alone: " +
		"check HOOKLINE_DATABASE_URL and HOOKLINE_OUTBOX_URL; to move the outbox to this one, run `hookline adopt`")
	errMaybeForeign = errors.New("another Hookline installation may have drained this outbox, so its rows are left alone: " +
		"check HOOKLINE_DATABASE_URL and HOOKLINE_OUTBOX_URL; to give the outbox to this one, run `hookline adopt`")
	errUnmarkable = errors.New("the role of HOOKLINE_OUTBOX_URL may not mark the outbox as this installation's: " +
		"apply the output of `hookline outbox sql --drainer ROLE`, and run this again")
)

// Installation is one Hookline database, which knows the ids of its outboxes.
type Installation interface {
	OutboxClaim(ctx context.Context, id [16]byte) (engine.OutboxClaim, error)
	// ClaimOutbox records that the outbox with this id is the installation's.
	ClaimOutbox(ctx context.Context, id, notes [16]byte) error
}

// claim lets a drainer take rows for as long as the outbox has this id.
type claim struct {
	id, notes uuid.UUID
	// tentative is for an outbox that is nobody's and cannot be marked, as with the first
	// release's grants. It goes to whoever takes its first row, which the log's notes then show.
	tentative bool
}

// standing is what both databases say about whose an outbox is.
type standing struct {
	engine.OutboxClaim
	id                  uuid.UUID
	markable, undrained bool
}

func (o *Outbox) standing(ctx context.Context, installation Installation) (s standing, err error) {
	// Nothing was ever taken if the first row waits. That one may have been rolled back, so the statistics
	// count too, if they cover every number drawn. The table's file is never truncated by a vacuum.
	if err := o.pool.QueryRow(ctx, `
		SELECT id, markable, EXISTS (SELECT FROM hookline_outbox.messages WHERE number = 1 AND parked_reason IS NULL) OR CASE
		       WHEN NOT markable THEN pg_relation_size(rows) = 0
		       WHEN has_sequence_privilege(numbers, 'SELECT') THEN pg_stat_get_tuples_deleted(rows) + pg_stat_get_tuples_updated(rows) = 0
		            AND pg_stat_get_tuples_inserted(rows) >= coalesce(pg_sequence_last_value(numbers), 0)
		       ELSE false END
		FROM hookline_outbox.identity, has_column_privilege('hookline_outbox.identity', 'id', 'UPDATE') AS markable,
		     to_regclass('hookline_outbox.messages') AS rows, to_regclass('hookline_outbox.messages_number_seq') AS numbers`,
	).Scan(&s.id, &s.markable, &s.undrained); err != nil {
		return s, explain(err)
	}
	s.OutboxClaim, err = installation.OutboxClaim(ctx, s.id)
	return s, logTrouble(err)
}

func (s standing) marked() bool { return s.id.Version() == markVersion }

func (s standing) refusal() error {
	switch {
	case s.Ours:
		return nil
	case s.marked():
		return errForeign
	case s.undrained, s.markable && s.id.Version() == trustedVersion:
		return nil
	default:
		return errMaybeForeign
	}
}

// Check says why the installation may not drain the outbox. It may if the mark is its own or, without
// a mark, if it has drained the outbox before or nobody has. Check changes nothing.
func (o *Outbox) Check(ctx context.Context, installation Installation) error {
	s, err := o.standing(ctx, installation)
	if err != nil {
		return err
	}
	return s.refusal()
}

// Bound is an outbox as one installation sees it.
type Bound struct {
	*Outbox
	installation Installation
}

// For binds the outbox to an installation.
func (o *Outbox) For(installation Installation) Bound { return Bound{o, installation} }

// Check is [Outbox.Check] for that installation.
func (b Bound) Check(ctx context.Context) error { return b.Outbox.Check(ctx, b.installation) }

// claim marks the outbox where Check allows it.
func (o *Outbox) claim(ctx context.Context, installation Installation) (claim, error) {
	s, err := o.standing(ctx, installation)
	if err == nil {
		err = s.refusal()
	}
	switch {
	case err != nil:
		return claim{}, err
	case s.marked() || !s.markable:
		return claim{id: s.id, notes: s.Notes, tentative: !s.Ours}, nil
	default:
		return o.mark(ctx, installation, s)
	}
}

// Adopt gives the outbox to the installation, whoever had it.
func (o *Outbox) Adopt(ctx context.Context, installation Installation) error {
	for {
		s, err := o.standing(ctx, installation)
		switch {
		case err != nil:
			return err
		case !s.markable && s.Ours:
			return nil
		case !s.markable:
			return errUnmarkable
		}
		if marked, err := o.mark(ctx, installation, s); err != nil || marked != (claim{}) {
			return err
		}
	}
}

// mark replaces the outbox's id, once a pass that holds it has ended. The claim is empty if another was quicker.
func (o *Outbox) mark(ctx context.Context, installation Installation, s standing) (claim, error) {
	tx, err := o.pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	if err != nil {
		return claim{}, explain(err)
	}
	defer tx.Rollback(ctx)
	marked := claim{id: uuid.Must(uuid.NewV7()), notes: s.Notes}
	// The timeout frees the row from a process that freezes here.
	changed, err := tx.Exec(ctx, `UPDATE hookline_outbox.identity SET id = $2
		WHERE id = $1 AND set_config('idle_in_transaction_session_timeout', '30s', true) IS NOT NULL`, s.id, marked.id)
	if err != nil || changed.RowsAffected() == 0 {
		return claim{}, explain(err)
	}
	// The installation knows the mark before anyone can see it.
	if err := installation.ClaimOutbox(ctx, marked.id, marked.notes); err != nil {
		return claim{}, logTrouble(err)
	}
	if err := tx.Commit(ctx); err != nil {
		return claim{}, explain(err)
	}
	return marked, nil
}
