package pg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgxpool"
)

// A node's connections, all lanes together.
const (
	DefaultConnections = 15
	// FewestConnections is what a node needs to do all its work at once.
	FewestConnections = 6
	// MostConnections is more than a node can keep busy.
	MostConnections = 200
	// servingConnections are the fewest of which the API gets one.
	servingConnections = 3
)

// ErrStarved says that Postgres has too few connections left.
var ErrStarved = errors.New("too few connections")

// shares are how many connections each lane may use at once.
type shares struct{ writes, router, actors, queries int64 }

// divide deals connections out, most needed first. Delivery always has a share: at worst its lanes take turns at one connection.
func divide(connections int64) (s shares) {
	// Three writes are the appender, the feed and the lease. With two, the last two share one, and neither waits for long.
	order := []*int64{
		&s.writes, &s.actors, &s.queries, &s.router, &s.writes, &s.queries,
		&s.actors, &s.queries, &s.actors, &s.writes, &s.router, &s.queries, &s.actors, &s.queries, &s.queries,
	}
	further := []*int64{&s.queries, &s.actors, &s.queries}
	for i := range int(connections) {
		if i < len(order) {
			*order[i]++
		} else {
			*further[i%len(further)]++
		}
	}
	s.writes, s.router, s.actors = max(s.writes, 1), max(s.router, 1), max(s.actors, 1)
	return s
}

// budget keeps the lanes within the setting, and within the room that Postgres has for this node.
type budget struct {
	total int64
	// spare is left to a node that starts, as far as this one can do without.
	spare int64
	// pools are in the order in which they give up connections.
	pools  []*pgxpool.Pool
	resize func(shares)

	mu      sync.Mutex
	allowed atomic.Int64
}

// newBudget takes zero for the default, which gives way to other nodes.
func newBudget(connections int) *budget {
	b := &budget{total: int64(cmp.Or(connections, DefaultConnections))}
	if connections == 0 {
		b.spare = FewestConnections
	}
	return b
}

func (b *budget) allow(connections int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if connections = min(max(connections, 1), b.total); b.allowed.Swap(connections) != connections {
		b.resize(divide(connections))
	}
}

// fit takes how many connections Postgres would let this node have.
func (b *budget) fit(room int64) { b.allow(max(room-b.spare, min(room, FewestConnections))) }

// refused makes the connections that are open all there is, until the next survey. It reports whether there are any.
func (b *budget) refused() bool {
	open, _ := b.count()
	b.allow(min(open, b.allowed.Load()))
	return open > 0
}

func (b *budget) count() (open, opening int64) {
	for _, pool := range b.pools {
		stat := pool.Stat()
		open += int64(stat.AcquiredConns() + stat.IdleConns())
		opening += int64(stat.ConstructingConns())
	}
	return open, opening
}

// source returns the pool from which a lane takes its next connection, or nil if it has to wait. At the limit
// it borrows an idle one. Closing that to open its own would offer the place to any other client.
func (b *budget) source(own *pgxpool.Pool) *pgxpool.Pool {
	allowed := b.allowed.Load()
	if allowed == b.total {
		return own
	}
	open, opening := b.count()
	if stat := own.Stat(); stat.IdleConns() > 0 || (open+opening < allowed && stat.TotalConns() < stat.MaxConns()) {
		return own
	}
	for _, pool := range b.pools {
		if pool.Stat().IdleConns() > 0 {
			return pool
		}
	}
	return nil
}

// closeSurplus gives back the idle connections beyond those that are allowed.
func (b *budget) closeSurplus(ctx context.Context) {
	open, _ := b.count()
	surplus := open - b.allowed.Load()
	for _, pool := range b.pools {
		if surplus <= 0 {
			return
		}
		for _, idle := range pool.AcquireAllIdle(ctx) {
			if surplus--; surplus >= 0 {
				_ = idle.Conn().Close(ctx)
			}
			idle.Release()
		}
	}
}

// shortage is nil while the node may have the connections that it needs.
func (b *budget) shortage() error {
	if b.allowed.Load() >= FewestConnections {
		return nil
	}
	return b.starved()
}

func (b *budget) starved() error {
	return fmt.Errorf("%w: Postgres has room for %d of the %d that this node needs; raise max_connections or the CONNECTION LIMIT "+
		"of the role or database, or lower HOOKLINE_DATABASE_CONNECTIONS on the other nodes", ErrStarved, b.allowed.Load(), FewestConnections)
}
