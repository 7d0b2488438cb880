package fair

import (
	"container/list"

	"github.com/hookline/hookline/engine"
)

// safeShare divides a Cache's capacity into what a tenant holds without being singled out.
const safeShare = 16

// Cache shares out room for what is only kept in case it is needed again. Nobody
// waits for that: what does not fit is evicted. The oldest item of the tenant
// that holds most goes first, as long as any holds over a sixteenth, and then
// the oldest of all. So a tenant that is alone may fill it, and one that keeps
// adding soon evicts only its own. It is not safe for concurrent use.
type Cache[T any] struct {
	capacity, held int64
	order          list.List // of *Item[T], the oldest first
	tenants        map[engine.Tenant]*shelf
	// large has the tenants over the safe share, so there are few.
	large map[*shelf]struct{}
}

type shelf struct {
	tenant engine.Tenant
	held   int64
	order  list.List
}

// Item is a value in a Cache.
type Item[T any] struct {
	Value T

	weight       int64
	shelf        *shelf
	inAll, inOwn *list.Element
}

// NewCache returns an empty cache for items whose weights add up to capacity at most.
func NewCache[T any](capacity int64) *Cache[T] {
	return &Cache[T]{capacity: capacity, tenants: map[engine.Tenant]*shelf{}, large: map[*shelf]struct{}{}}
}

// Add returns the new item, and the values that it has evicted, which may include its own.
func (c *Cache[T]) Add(tenant engine.Tenant, value T, weight int64) (item *Item[T], evicted []T) {
	own := c.tenants[tenant]
	if own == nil {
		own = &shelf{tenant: tenant}
		c.tenants[tenant] = own
	}
	item = &Item[T]{Value: value, weight: weight, shelf: own}
	item.inAll, item.inOwn = c.order.PushBack(item), own.order.PushBack(item)
	c.charge(own, weight)
	for c.held > c.capacity {
		victim := c.victim()
		c.Remove(victim)
		evicted = append(evicted, victim.Value)
	}
	return item, evicted
}

// Remove takes out an item that is still in the cache.
func (c *Cache[T]) Remove(item *Item[T]) {
	own := item.shelf
	c.order.Remove(item.inAll)
	own.order.Remove(item.inOwn)
	c.charge(own, -item.weight)
	if own.order.Len() == 0 {
		delete(c.tenants, own.tenant)
	}
}

// Oldest returns the item that was added first, or nil.
func (c *Cache[T]) Oldest() *Item[T] {
	if c.order.Len() == 0 {
		return nil
	}
	return c.order.Front().Value.(*Item[T])
}

func (c *Cache[T]) victim() *Item[T] {
	var largest *shelf
	for own := range c.large {
		if largest == nil || own.held > largest.held {
			largest = own
		}
	}
	if largest == nil {
		return c.Oldest()
	}
	return largest.order.Front().Value.(*Item[T])
}

func (c *Cache[T]) charge(own *shelf, weight int64) {
	c.held += weight
	if own.held += weight; own.held > c.capacity/safeShare {
		c.large[own] = struct{}{}
	} else {
		delete(c.large, own)
	}
}
