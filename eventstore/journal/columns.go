package journal

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

const (
	arrayHeaderBytes = 20
	// maxKeptColumn is the largest buffer that is kept for the next batch.
	maxKeptColumn = 4 << 20
	// postgresEpoch is 2000-01-01 in Unix microseconds.
	postgresEpoch = 946_684_800_000_000
)

// column is one array argument in Postgres's binary format, in a buffer that
// outlives its batch. pgx's general encoder boxes each element and grows a new
// buffer each time, which made a third of the server's garbage.
type column struct {
	buffer   []byte
	count    uint32
	elements uint32 // their type's OID
}

func (c *column) reset() {
	if c.buffer, c.count = c.buffer[:0], 0; cap(c.buffer) > maxKeptColumn {
		c.buffer = nil
	}
}

func (c *column) element(oid uint32, size int) {
	if c.count == 0 {
		c.buffer, c.elements = append(c.buffer, make([]byte, arrayHeaderBytes)...), oid
	}
	c.count++
	c.buffer = binary.BigEndian.AppendUint32(c.buffer, uint32(size))
}

func (c *column) smallint(value int) {
	c.element(pgtype.Int2OID, 2)
	c.buffer = binary.BigEndian.AppendUint16(c.buffer, uint16(value))
}

func (c *column) integer(value int32) {
	c.element(pgtype.Int4OID, 4)
	c.buffer = binary.BigEndian.AppendUint32(c.buffer, uint32(value))
}

func (c *column) bigint(value int64) {
	c.element(pgtype.Int8OID, 8)
	c.buffer = binary.BigEndian.AppendUint64(c.buffer, uint64(value))
}

func (c *column) time(value time.Time) {
	c.element(pgtype.TimestamptzOID, 8)
	c.buffer = binary.BigEndian.AppendUint64(c.buffer, uint64(value.UnixMicro()-postgresEpoch))
}

func (c *column) boolean(value bool) {
	c.element(pgtype.BoolOID, 1)
	c.buffer = append(c.buffer, booleanArgument(value)...)
}

func (c *column) uuid(value [16]byte) {
	c.element(pgtype.UUIDOID, len(value))
	c.buffer = append(c.buffer, value[:]...)
}

func (c *column) text(value string) {
	c.element(pgtype.TextOID, len(value))
	c.buffer = append(c.buffer, value...)
}

func (c *column) bytea(value []byte) {
	c.element(pgtype.ByteaOID, len(value))
	c.buffer = append(c.buffer, value...)
}

// argument returns the array, or NULL if it is empty.
func (c *column) argument() []byte {
	if c.count == 0 {
		return nil
	}
	// One dimension, no NULLs, the elements' type, their count, and 1 as the first index.
	for i, field := range [...]uint32{1, 0, c.elements, c.count, 1} {
		binary.BigEndian.PutUint32(c.buffer[4*i:], field)
	}
	return c.buffer
}

func appendArguments(arguments [][]byte, columns []*column) [][]byte {
	for _, c := range columns {
		arguments = append(arguments, c.argument())
	}
	return arguments
}

func timeArgument(value time.Time) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(value.UnixMicro()-postgresEpoch))
}

// jsonbArgument returns JSON text in the binary format of jsonb; no text is NULL.
func jsonbArgument(text []byte) []byte {
	const version = 1
	if text == nil {
		return nil
	}
	return append([]byte{version}, text...)
}

func booleanArgument(value bool) []byte {
	if value {
		return []byte{1}
	}
	return []byte{0}
}

// queryBinary runs a statement whose arguments are in the binary format already, and scans its one row.
func (s *Store) queryBinary(ctx context.Context, sql string, arguments [][]byte, into ...any) error {
	connection, err := s.db.Writes.Acquire(ctx)
	if err != nil {
		return err
	}
	defer connection.Release()
	allBinary := []int16{pgtype.BinaryFormatCode}
	rows := pgx.RowsFromResultReader(connection.Conn().TypeMap(),
		connection.Conn().PgConn().ExecParams(ctx, sql, arguments, nil, allBinary, allBinary))
	_, err = pgx.ForEachRow(rows, into, func() error { return nil })
	return err
}
