package outbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// connections are one to drain, and one to measure or to see to parked rows.
	connections  = 2
	pingTimeout  = 2 * time.Second
	closeTimeout = 2 * time.Second
)

// Outbox is the way to one application's outbox. It is safe for concurrent use.
type Outbox struct{ pool *pgxpool.Pool }

// Open does not connect yet, so the database may be away.
func Open(ctx context.Context, connection *pgx.ConnConfig) (*Outbox, error) {
	config, err := pgxpool.ParseConfig("")
	if err != nil {
		return nil, err
	}
	config.MaxConns, config.PingTimeout, config.ConnConfig = connections, pingTimeout, connection.Copy()
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // named statements do not survive a pooler
	config.ConnConfig.RuntimeParams["application_name"] = "hookline outbox"
	config.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	pool, err := pgxpool.NewWithConfig(ctx, config)
	return &Outbox{pool}, err
}

// Close disconnects, without waiting long for a database that has gone silent.
func (o *Outbox) Close() {
	closed := make(chan struct{})
	go func() {
		o.pool.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(closeTimeout):
	}
}

// Status counts the committed rows.
type Status struct {
	Waiting, Parked int64
	// Lag is the age of the oldest waiting row.
	Lag time.Duration
}

// Status measures the outbox.
func (o *Outbox) Status(ctx context.Context) (s Status, err error) {
	err = o.pool.QueryRow(ctx, `
		SELECT count(*) - count(parked_reason), count(parked_reason),
		       greatest(clock_timestamp() - min(created_at) FILTER (WHERE parked_reason IS NULL), '0')
		FROM hookline_outbox.messages`).Scan(&s.Waiting, &s.Parked, &s.Lag)
	return s, explain(err)
}

// explain adds the remedy to an error of the application's database.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, pgx.ErrNoRows) {
		return errors.New("the outbox has its tables but not its identity, as after loading only a schema: apply the output of `hookline outbox sql`")
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	if pgErr, answered := errors.AsType[*pgconn.PgError](err); answered && !connecting {
		switch pgErr.Code {
		case "3F000", "42P01", "42883": // no such schema, table or function
			return errors.New("the database of HOOKLINE_OUTBOX_URL has no outbox: apply the output of `hookline outbox sql` to it")
		case "42501":
			return errors.New("the role of HOOKLINE_OUTBOX_URL may not drain the outbox: apply the output of `hookline outbox sql --drainer ROLE`")
		}
	}
	return fmt.Errorf("the outbox is not available: check HOOKLINE_OUTBOX_URL, and that its database is running and writable (%w)", err)
}
