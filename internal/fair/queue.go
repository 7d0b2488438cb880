package fair

import (
	"slices"

	"github.com/hookline/hookline/engine"
)

// Queue keeps each tenant's items in order, and lets the tenants take turns.
// The zero value is empty. It is not safe for concurrent use.
type Queue[T any] struct {
	tenants map[engine.Tenant]*items[T]
	// turns holds the tenants that have items, the next one first.
	turns []*items[T]
	count int
}

type items[T any] struct {
	tenant engine.Tenant
	list   []T
}

// Len returns the number of items.
func (q *Queue[T]) Len() int { return q.count }

// Push adds an item behind the tenant's others.
func (q *Queue[T]) Push(tenant engine.Tenant, item T) {
	own := q.of(tenant)
	own.list = append(own.list, item)
	q.count++
}

// PushFront adds an item ahead of the tenant's others.
func (q *Queue[T]) PushFront(tenant engine.Tenant, item T) {
	own := q.of(tenant)
	own.list = slices.Insert(own.list, 0, item)
	q.count++
}

func (q *Queue[T]) of(tenant engine.Tenant) *items[T] {
	own := q.tenants[tenant]
	if own == nil {
		if q.tenants == nil {
			q.tenants = map[engine.Tenant]*items[T]{}
		}
		own = &items[T]{tenant: tenant}
		q.tenants[tenant], q.turns = own, append(q.turns, own)
	}
	return own
}

// Pop removes the first item of the tenant whose turn it is. The queue must not be empty.
func (q *Queue[T]) Pop() (item T) {
	own := q.turns[0]
	q.turns[0], q.turns = nil, q.turns[1:]
	item, own.list[0] = own.list[0], item
	if own.list = own.list[1:]; len(own.list) > 0 {
		q.turns = append(q.turns, own)
	} else {
		delete(q.tenants, own.tenant)
	}
	q.count--
	return item
}
