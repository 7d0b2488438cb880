package svix

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/input"
)

const (
	defaultLimit, maxLimit = 50, 250
	// backwards starts an iterator that leads to the page before.
	backwards = "-"
)

type order string

const (
	ascending  order = "ascending"
	descending order = "descending"
)

var (
	pagingParams   = []string{"limit", "iterator", "order"}
	errBadIterator = input.Invalid("iterator", "pass a page's iterator or prevIterator unchanged, or leave it out to start again")
)

// paging asks for a page. Paging goes the way of the iterator, which is against the list's order if it is reversed.
type paging struct {
	engine.Paging
	reversed bool
}

// paging reads the query of a list that has the given order by default.
func (c *call) paging(otherwise order) (paging, error) {
	p, iterator, err := c.pagingFrom(otherwise)
	if err != nil || iterator == "" {
		return p, err
	}
	packed, _ := hex.DecodeString(iterator)
	if _, err := binary.Decode(packed, binary.BigEndian, &p.After); err != nil || formatCursor(p.After) != iterator || p.After.Major < 0 {
		return p, errBadIterator
	}
	return p, nil
}

// pagingFrom leaves it to the caller to read the iterator.
func (c *call) pagingFrom(otherwise order) (p paging, iterator string, err error) {
	if p.Limit, err = strconv.Atoi(cmp.Or(c.query.Get("limit"), strconv.Itoa(defaultLimit))); err != nil || p.Limit < 1 || p.Limit > maxLimit {
		return p, "", input.Invalid("limit", "use a whole number from 1 to %d, and the iterator for more", maxLimit)
	}
	wanted := cmp.Or(order(c.query.Get("order")), otherwise)
	if wanted != ascending && wanted != descending {
		return p, "", input.Invalid("order", "use %q or %q", ascending, descending)
	}
	iterator, p.reversed = strings.CutPrefix(c.query.Get("iterator"), backwards)
	p.Ascending = (wanted == ascending) != p.reversed
	return p, iterator, nil
}

func formatCursor(cursor engine.Cursor) string {
	packed, _ := binary.Append(nil, binary.BigEndian, cursor) // its size is fixed
	return hex.EncodeToString(packed)
}

type listOut[T any] struct {
	Data         []T     `json:"data"`
	Iterator     *string `json:"iterator"`
	PrevIterator string  `json:"prevIterator,omitzero"`
	// Done says that nothing follows in the direction that was asked for.
	Done bool `json:"done"`
}

// page shows a part of a list.
func page[S, T any](p paging, list *engine.List[S], show func(S) T) listOut[T] {
	return pageBetween(p, convert.Each(list.Items, show), formatCursor(cmp.Or(list.First, list.Last)), formatCursor(list.Last), list.More)
}

// pageBetween takes items, and the iterators of their ends, in the order in which they were read. A page may be empty and still have more.
func pageBetween[T any](p paging, items []T, first, last string, more bool) listOut[T] {
	if len(items) == 0 && !more {
		return listOut[T]{Done: true}
	}
	if p.reversed {
		slices.Reverse(items)
		first, last = last, first
	}
	return listOut[T]{Data: items, Iterator: &last, PrevIterator: backwards + first, Done: !more}
}
