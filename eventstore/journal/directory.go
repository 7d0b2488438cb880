package journal

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

const (
	directoryBytes = 48 << 20
	listingBytes   = 400
	// A tenant beyond one of these is only marked as large, for a while, and its messages are all deferred.
	maxListedEndpoints = 5000
	maxListedBytes     = 4 << 20
	largeFor           = time.Minute
)

// directory knows who subscribes to what, for the tenants that have published
// here lately. It may be behind the log: an append checks that it was not.
type directory struct {
	store *Store

	mu sync.RWMutex
	// It has every change through this position, as that server gave them.
	through engine.Position
	server  engine.Server
	tenants map[engine.Tenant]*listing
	bytes   int
}

// listing is one tenant in the directory.
type listing struct {
	// loaded is closed, and ready set, when its read has ended. Until then changes wait in `missed`.
	loaded chan struct{}
	ready  bool
	missed []engine.LoggedChange

	roster engine.Roster
	// limits are those in force. exists may be false for a tenant that has come to be by use.
	limits engine.TenantLimits
	exists bool
	// readAt is the head at which it was read.
	readAt engine.Position
	// largeUntil is set in place of a roster.
	largeUntil time.Time
	// compiling is held while its filters are being compiled.
	compiling sync.Mutex
}

func (l *listing) large() bool { return !l.largeUntil.IsZero() }

// reset forgets everything, to go on from a position.
func (d *directory) reset(server engine.Server, through engine.Position) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.server, d.through, d.tenants, d.bytes = server, through, map[engine.Tenant]*listing{}, 0
}

// advance takes all changes up to a position.
func (d *directory) advance(changes []engine.LoggedChange, through engine.Position) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, c := range changes {
		if l := d.tenants[c.Tenant]; l != nil && !l.ready {
			l.missed = append(l.missed, c)
		} else if l != nil {
			d.bytes -= l.roster.Size()
			l.apply(&d.store.db.Tenants, c)
			d.bytes += l.roster.Size()
		}
	}
	d.through = through
	d.shrink()
}

func (l *listing) apply(policy *engine.TenantPolicy, changes ...engine.LoggedChange) {
	for _, c := range changes {
		if c.Position <= l.readAt {
			continue
		}
		if c.Terms != nil || c.Kind == engine.EventTenantDeleted {
			l.setTerms(policy, c.Tenant, c.Terms)
		}
		if !l.large() {
			c.ApplyTo(&l.roster)
		}
	}
	if l.roster.Len() > maxListedEndpoints || l.roster.Size() > maxListedBytes {
		l.roster, l.largeUntil = engine.Roster{}, time.Now().Add(largeFor)
	}
}

// shrink drops tenants at random. That costs a busy one a read, and spares every publish the keeping of an order.
func (d *directory) shrink() {
	if d.bytes <= directoryBytes {
		return
	}
	for tenant, l := range d.tenants {
		if d.bytes <= directoryBytes*7/8 {
			return
		}
		if l.ready {
			d.drop(tenant)
		}
	}
}

func (d *directory) drop(tenant engine.Tenant) {
	d.bytes -= listingBytes + d.tenants[tenant].roster.Size()
	delete(d.tenants, tenant)
}

// current returns a tenant's listing if it can be used. The caller holds the lock.
func (d *directory) current(tenant engine.Tenant) *listing {
	if l := d.tenants[tenant]; l != nil && l.ready && (!l.large() || time.Now().Before(l.largeUntil)) {
		return l
	}
	return nil
}

// request has the messages' tenants read, and returns the listings that are not there yet.
func (d *directory) request(messages []*engine.Message) (awaited []*listing) {
	d.mu.Lock()
	defer d.mu.Unlock()
	started := map[engine.Tenant]*listing{}
	var last engine.Tenant
	for _, m := range messages {
		if m.Tenant == last || d.current(m.Tenant) != nil {
			continue
		}
		last = m.Tenant
		l := d.tenants[m.Tenant]
		if l == nil || l.ready {
			if l == nil {
				d.bytes += listingBytes
			}
			l = &listing{loaded: make(chan struct{})}
			d.tenants[m.Tenant], started[m.Tenant] = l, l
		}
		awaited = append(awaited, l)
	}
	if len(started) > 0 {
		go d.load(messages[0].Tenant, started) // whoever asked may give up, and others wait for it too
	}
	return awaited
}

func (d *directory) load(asker engine.Tenant, listings map[engine.Tenant]*listing) {
	stored, head, server, err := d.read(asker, listings)
	d.mu.Lock()
	defer d.mu.Unlock()
	for tenant, l := range listings {
		switch {
		case d.tenants[tenant] != l: // reset meanwhile
		case err != nil || server != d.server:
			d.drop(tenant)
		default:
			l.roster, l.readAt, l.ready = stored[tenant].roster, head, true
			l.setTerms(&d.store.db.Tenants, tenant, stored[tenant].terms)
			l.apply(&d.store.db.Tenants, l.missed...)
			l.missed = nil
			d.bytes += l.roster.Size()
		}
		close(l.loaded)
	}
	d.shrink()
}

// storedTenant is what a listing starts from.
type storedTenant struct {
	roster engine.Roster
	terms  *engine.Terms
}

func (d *directory) read(asker engine.Tenant, listings map[engine.Tenant]*listing) (
	stored map[engine.Tenant]*storedTenant, _ engine.Position, server engine.Server, err error,
) {
	stored = make(map[engine.Tenant]*storedTenant, len(listings))
	names := make([]string, 0, len(listings))
	for tenant := range listings {
		stored[tenant], names = &storedTenant{}, append(names, string(tenant))
	}
	var (
		head           zeronull.Int8
		tenant, filter zeronull.Text
		id             pgtype.UUID
		eventTypes     []engine.TypePattern
		channels       engine.Channels
		terms          *engine.Terms
	)
	err = d.store.db.Reads.InTurn(d.store.nodes.Lifetime(), asker, pg.StatementTimeout, func(ctx context.Context, db pg.Querier) error {
		rows, _ := db.Query(ctx, `
			SELECT NULL, NULL, tenant, NULL, NULL, NULL, NULL, hookline.terms_of(tenant) FROM unnest($1::text[]) AS tenant
			UNION ALL SELECT *, NULL FROM hookline.load_subscribers($1, $2)`, names, maxListedEndpoints+1)
		_, err := pgx.ForEachRow(rows, []any{&head, pg.Server(&server), &tenant, &id, &eventTypes, &channels, &filter, &terms}, func() error {
			if t := stored[engine.Tenant(tenant)]; terms != nil {
				t.terms = terms
			} else if id.Valid && t.roster.Size() <= maxListedBytes {
				t.roster.Set(engine.Subscriber{ID: id.Bytes, EventTypes: eventTypes, Channels: channels, Filter: string(filter)})
			}
			eventTypes, channels, terms = nil, nil, nil
			return nil
		})
		return err
	})
	return stored, engine.Position(head), server, err
}
