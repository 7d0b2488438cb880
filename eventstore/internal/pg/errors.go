package pg

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/hookline/hookline/engine"
)

// ErrUnencodable means that a statement was not sent, because of one of its arguments.
var ErrUnencodable = errors.New("cannot encode")

// Rejected reports whether the statement was refused for what was in it,
// so that sending it again would fail again.
func Rejected(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return errors.Is(err, ErrUnencodable)
	}
	switch pgErr.Code[:2] {
	case "22", "23", "54": // data, constraints, program limits
		return true
	default:
		return false
	}
}

// TooManyConnections reports whether Postgres or PgBouncer had no room for one more.
func TooManyConnections(err error) bool {
	pgErr, answered := errors.AsType[*pgconn.PgError](err)
	return errors.Is(err, ErrStarved) || (answered && (pgErr.Code == "53300" || strings.Contains(pgErr.Message, "(max_client_conn)")))
}

// Classify turns a driver's error into one of ours.
func Classify(err error) error {
	_, unscannable := errors.AsType[pgx.ScanArgError](err)
	switch {
	case err == nil || unscannable || Rejected(err) || errors.Is(err, ErrSealed):
		return err
	case errors.Is(err, pgx.ErrNoRows):
		return engine.ErrNotFound
	default:
		return fmt.Errorf("%w: %w", engine.ErrUnavailable, err)
	}
}

// ErrSealed is no outage: it lasts until someone sets the right key.
var ErrSealed = errors.New("cannot open the secrets")
