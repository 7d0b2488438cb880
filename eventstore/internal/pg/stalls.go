package pg

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// stalls gets a store going again when connections have gone silent without
// closing, as they do when a firewall forgets them or a server vanishes.
type stalls struct {
	sockets  sync.Map // from *pgx.Conn to net.Conn
	clearing atomic.Bool
}

func (s *stalls) opened(_ context.Context, conn *pgx.Conn) error {
	socket := conn.PgConn().Conn()
	if secure, ok := socket.(*tls.Conn); ok {
		socket = secure.NetConn() // closing that would wait to say goodbye
	}
	s.sockets.Store(conn, socket)
	return nil
}

// closing frees a broken connection's place in its pool. The driver would keep it for 15 s, waiting for the server.
func (s *stalls) closing(conn *pgx.Conn) {
	if socket, known := s.sockets.LoadAndDelete(conn); known && conn.IsClosed() {
		_ = socket.(net.Conn).Close()
	}
}

// clearStalls acts on an error that says something has hung.
func (db *DB) clearStalls(err error) {
	const lockNotAvailable = "55P03"
	if errors.Is(err, context.DeadlineExceeded) {
		// Statements under way would each wait out their own timeout. All are safe to try again.
		db.stalls.sockets.Range(func(_, socket any) bool {
			_ = socket.(net.Conn).Close()
			return true
		})
	} else if pgErr, ok := errors.AsType[*pgconn.PgError](err); !ok || pgErr.Code != lockNotAvailable {
		return
	}
	if db.stalls.clearing.CompareAndSwap(false, true) {
		go func() {
			defer db.stalls.clearing.Store(false)
			db.freeHead()
		}()
	}
}

// freeHead ends a node's session that has locked the log's head and then lost
// its client, between an append and the message that commits it. None of
// Postgres's timeouts runs there, and the node itself may be alive and well.
func (db *DB) freeHead() {
	ctx, cancel := context.WithTimeout(context.Background(), readyTimeout)
	defer cancel()
	ended, err := db.Queries.Exec(ctx, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE datname = current_database() AND usename = current_user AND application_name ~ '^hookline [0-9a-f-]{36}$'
		  AND state = 'active' AND wait_event_type = 'Client' AND query_start < now() - interval '2s'
		  AND pid IN (SELECT pid FROM pg_locks WHERE relation = 'hookline.log_head'::regclass AND mode IN ('RowShareLock', 'RowExclusiveLock'))`)
	if err == nil && ended.RowsAffected() > 0 {
		db.Log.Warn("ended a database session that held the log locked and had lost its node")
	}
}
