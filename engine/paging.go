package engine

import (
	"math"
	"time"
)

// Cursor is an item's place in a list. The zero Cursor stands before the first item in either direction.
type Cursor struct {
	Major, Minor int64
	// Endpoint tells apart what the numbers do not, in a list that spans endpoints.
	Endpoint EndpointID
}

// Paging asks for a part of a list.
type Paging struct {
	Limit int
	// Ascending puts the oldest first.
	Ascending bool
	After     Cursor
}

// List is a part of a list.
type List[T any] struct {
	Items []T
	// First is where the part before it starts, in the other direction. It is zero without items.
	First Cursor
	// Last is where the next part starts, also if there is none yet.
	Last Cursor
	More bool
}

// Period bounds the time at which messages were accepted. Since is inclusive, Until is not, and zero is no bound.
type Period struct{ Since, Until time.Time }

// Start returns the cursor that every item of the part is {past}.
func (p Paging) Start() Cursor {
	if p.After == (Cursor{}) && !p.Ascending {
		return Cursor{Major: math.MaxInt64, Minor: math.MaxInt64}
	}
	return p.After
}

// NewList cuts items, of which one more than the limit were asked for, to size.
func NewList[T any](p Paging, items []T, cursor func(T) Cursor) *List[T] {
	list := &List[T]{Items: items[:min(len(items), p.Limit)], Last: p.After, More: len(items) > p.Limit}
	if len(list.Items) > 0 {
		list.First, list.Last = cursor(list.Items[0]), cursor(list.Items[len(list.Items)-1])
	}
	return list
}
