package journal

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
	"github.com/hookline/hookline/internal/failures"
	"github.com/hookline/hookline/internal/wait"
)

const (
	// recountInterval is how far a node may lag behind what the others have accepted.
	recountInterval = 250 * time.Millisecond
	// ratesKept is how long a tenant is counted after its last publish here.
	ratesKept = 10 * time.Second
)

// publishRates holds tenants to their publish_rate. Each node allows the whole rate, and charges
// it with what the log shows of the others. So a publish asks nobody, and need not be spread evenly.
type publishRates struct {
	store *Store

	mu sync.Mutex
	// tenants is nil while nothing is being counted, and no goroutine runs.
	tenants map[engine.Tenant]*publishRate
}

type publishRate struct {
	engine.PublishAllowance
	rate   float64
	usedAt time.Time
	// own is how many messages this node has stored since the last recount.
	own int
}

// take spends a tenant's allowance on messages that are about to be stored. Those that cannot be refused are only charged.
func (r *publishRates) take(tenant engine.Tenant, rate float64, messages int, refusable bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tenants == nil {
		r.tenants = map[engine.Tenant]*publishRate{}
		go r.run(r.store.nodes.Lifetime())
	}
	t := r.tenants[tenant]
	if t == nil {
		t = &publishRate{}
		r.tenants[tenant] = t
	}
	t.rate, t.usedAt = rate, time.Now()
	if t.Refill(rate, t.usedAt); refusable {
		return t.Take(messages)
	}
	t.Charge(messages)
	return nil
}

// settle gives back what was taken and not stored.
func (r *publishRates) settle(tenant engine.Tenant, taken, stored int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t := r.tenants[tenant]; t != nil {
		t.Charge(stored - taken)
		t.own += stored
	}
}

// logEnd is where a recount ended. The zero value is nowhere.
type logEnd struct {
	server engine.Server
	head   engine.Position
}

func (r *publishRates) run(ctx context.Context) {
	var counted logEnd
	for ctx.Err() == nil {
		own := r.takeOwn()
		if own == nil {
			return
		}
		var err error
		if r.store.nodes.Alone() {
			counted = logEnd{}
		} else {
			counted, err = r.recount(ctx, counted, own)
		}
		r.store.db.Failures.Report(failures.Rates, err)
		wait.Sleep(ctx, recountInterval)
	}
}

// takeOwn returns what this node has stored for each tenant since the last call, and forgets those that have gone quiet.
func (r *publishRates) takeOwn() map[engine.Tenant]int {
	r.mu.Lock()
	defer r.mu.Unlock()
	own, now := make(map[engine.Tenant]int, len(r.tenants)), time.Now()
	for tenant, t := range r.tenants {
		if t.Refill(t.rate, now); t.Unused() && now.Sub(t.usedAt) > ratesKept {
			delete(r.tenants, tenant)
			continue
		}
		own[tenant], t.own = t.own, 0
	}
	if len(own) == 0 {
		r.tenants = nil
		return nil
	}
	return own
}

// recount charges what other nodes have stored since the last one. A message of this
// node that falls between the two counts is charged once too often, and given back by the next.
func (r *publishRates) recount(ctx context.Context, since logEnd, own map[engine.Tenant]int) (end logEnd, err error) {
	tenants := slices.Collect(maps.Keys(own))
	var all []int
	err = r.store.db.Reads.InTurn(ctx, pg.NoTenant, pg.StatementTimeout, func(ctx context.Context, db pg.Querier) error {
		rows, _ := db.Query(ctx, `SELECT pg_postmaster_start_time(), hookline.head(), hookline.count_messages($1, nullif($2, 0::bigint))`, tenants, int64(since.head))
		_, err := pgx.ForEachRow(rows, []any{pg.Server(&end.server), &end.head, &all}, func() error { return nil })
		return err
	})
	if err != nil || end.server != since.server {
		return end, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, count := range all {
		r.tenants[tenants[i]].Charge(count - own[tenants[i]])
	}
	return end, nil
}
