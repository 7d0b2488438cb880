package journal

import (
	"context"
	"sync"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// view is the time for which this process follows the log of one server. All that it derives from
// the log ends with the view, since the next server may have other events at the same positions.
//
// Only the feed begins and ends one. Whatever else meets another server refuses what it has read, and has the feed look.
type view struct {
	server engine.Server
	ctx    context.Context
	end    context.CancelFunc

	mu sync.Mutex
	// last is the latest event known. If the next server lacks it, commits were lost.
	last mark
}

// mark names an event in a way that holds on any server.
type mark struct {
	position engine.Position
	id       [16]byte
}

func (v *view) saw(event mark) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if event.position >= v.last.position {
		v.last = event
	}
}

// polled takes the log's last event as a read found it that began when another was known. Removal may have taken that one.
func (v *view) polled(known, found mark) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.last == known || found.position >= v.last.position {
		v.last = found
	}
}

func (v *view) lastKnown() mark {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.last
}

// startOver ends the view, drops what came of it, and follows the server from its head.
// What lies before that is in the backlog, which each new lease reads.
func (f *feed) startOver(ctx context.Context) error {
	s, old := f.store, f.view.Load()
	var known mark
	if old != nil {
		old.end()
		known = old.lastKnown()
	}
	var (
		v       view
		verdict int64
		whole   bool
	)
	f.stale.Store(true)
	if err := s.db.Writes.QueryRow(ctx, `SELECT * FROM hookline.follow_from($1, $2)`, int64(known.position), known.id).Scan(
		pg.Server(&v.server), &v.last.position, &verdict, &whole); err != nil {
		return pg.Classify(err)
	}
	f.verdict, f.through = verdict, v.last.position
	s.directory.reset(v.server, f.through)
	s.cache.forgetAll()
	s.admission.forgetLeads()
	v.ctx, v.end = context.WithCancel(context.Background())
	f.view.Store(&v)

	switch {
	case old == nil:
	case whole || known.id == [16]byte{}:
		s.db.Log.Info("Postgres has restarted or failed over; reloading from it")
	default:
		s.db.Log.Error("the database has lost commits, as after a failover to a replica that was behind: " +
			"messages accepted just before may be gone, and others are sent again; reloading from it")
		s.instruments.logReplaced()
	}
	return nil
}

// appended takes the last event that an append has stored, if any.
func (f *feed) appended(server engine.Server, last mark) {
	if v := f.view.Load(); server == v.server {
		v.saw(last)
	} else {
		f.look()
	}
}

// Following returns a context that ends, before any hint of another server is
// passed on, when this process stops following a server. It is nil if it does not follow that one now.
func (s *Store) Following(server engine.Server) context.Context {
	if v := s.feed.view.Load(); v.server == server && v.ctx.Err() == nil {
		return v.ctx
	}
	s.feed.look()
	return nil
}

// Head is about where the log ends. It changes when the log grows, and costs no query.
func (s *Store) Head() engine.Position { return s.feed.view.Load().lastKnown().position }
