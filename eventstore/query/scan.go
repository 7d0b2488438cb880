package query

import (
	"cmp"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
)

// scanned is a row of a search that passes over a bounded number of them.
type scanned struct {
	Major, Minor int64
	// Bytes is the size of the data that comes with it.
	Bytes int
	// One that does not match is there only because it ends the scan.
	Matches, EndsScan bool
}

// partOf returns the places of those that make a part of a list. It may be short, or even empty, and still have More.
func partOf(rows []scanned, paging engine.Paging) *engine.List[engine.Cursor] {
	part, bytes := &engine.List[engine.Cursor]{Last: paging.After}, 0
	for _, row := range rows {
		if len(part.Items) == paging.Limit || bytes >= maxListBytes {
			part.More = true
			break
		}
		part.Last, part.More = engine.Cursor{Major: row.Major, Minor: row.Minor}, row.EndsScan
		if row.Matches {
			part.First, part.Items, bytes = cmp.Or(part.First, part.Last), append(part.Items, part.Last), bytes+row.Bytes
		}
	}
	return part
}

func filled[T any](part *engine.List[engine.Cursor], items []T) *engine.List[T] {
	return &engine.List[T]{Items: items, First: part.First, Last: part.Last, More: part.More}
}

func major(c engine.Cursor) int64 { return c.Major }
func minor(c engine.Cursor) int64 { return c.Minor }

// About narrows a list by its messages. Zero fields narrow nothing.
type About struct {
	// Types has no patterns.
	Types   []engine.MessageType
	Channel engine.Channel
	Allowed engine.AllowedTypes
}

// isAbout is for a message's event, and takes the arguments of About.with.
const isAbout = `((coalesce(cardinality(@types::text[]), 0) = 0 OR type = ANY (@types)) AND (@pattern = '' OR type ~ @pattern)
	AND (@channel = '' OR @channel = ANY (channels))) IS TRUE`

// with adds to the arguments of a query. The pattern may be empty.
func (a About) with(pattern engine.TypePattern, args pgx.NamedArgs) pgx.NamedArgs {
	args["types"], args["pattern"], args["channel"] = a.Types, typeExpression(pattern, a.Allowed), string(a.Channel)
	return args
}
