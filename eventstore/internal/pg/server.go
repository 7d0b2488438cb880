package pg

import (
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/hookline/hookline/engine"
)

// Server returns what scans pg_postmaster_start_time(). Null leaves the server as it is.
func Server(into *engine.Server) pgtype.TimestamptzScanner { return (*serverScanner)(into) }

type serverScanner engine.Server

func (s *serverScanner) ScanTimestamptz(started pgtype.Timestamptz) error {
	if started.Valid {
		*s = serverScanner(started.Time.UnixMicro())
	}
	return nil
}

// Started is a server as an argument.
func Started(server engine.Server) time.Time { return time.UnixMicro(int64(server)) }

// OnlyOn makes a statement that selects from one function into one that, on any other server, does not call it and gives no row.
func OnlyOn(server engine.Server, sql string, args ...any) (string, []any) {
	return fmt.Sprintf("%s WHERE pg_postmaster_start_time() = $%d", sql, len(args)+1), append(args, Started(server))
}
