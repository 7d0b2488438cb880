package nodes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/hookline/hookline/internal/failures"
	"github.com/hookline/hookline/internal/wait"
	"github.com/hookline/hookline/migrations"
)

// rollout does what has to wait until every node can follow: it finishes the
// schema's upgrade, and changes the encryption key. Heartbeats drive it.
type rollout struct {
	store     *Store
	upgrading atomic.Bool
	hasPeers  atomic.Bool
	// peers takes those of the last heartbeat.
	peers chan []Node
	// ctx ends with the store, or with the reason why this process is outdated.
	ctx     context.Context
	cancel  context.CancelCauseFunc
	stopped chan struct{}
}

func startRollout(store *Store, upgrading bool) *rollout {
	r := &rollout{store: store, peers: make(chan []Node, 1), stopped: make(chan struct{})}
	r.upgrading.Store(upgrading)
	r.ctx, r.cancel = context.WithCancelCause(context.Background())
	go r.run()
	return r
}

func (r *rollout) stop() {
	r.cancel(errors.New("the store is closed"))
	<-r.stopped
}

// Upgrading reports whether older nodes have yet to go. Until then this one takes no
// lease, and must store only what they handle as it would: messages.
func (s *Store) Upgrading() bool { return s.rollout.upgrading.Load() }

// Alone reports whether the last heartbeat found no other node.
func (s *Store) Alone() bool { return !s.rollout.hasPeers.Load() }

// AwaitUpgrade returns when the store is not Upgrading, or false if ctx ends first.
func (s *Store) AwaitUpgrade(ctx context.Context) bool {
	for s.Upgrading() && ctx.Err() == nil {
		wait.Sleep(ctx, s.intervals.Poll)
	}
	return ctx.Err() == nil
}

// Lifetime ends when the schema or the encryption key has moved past this process. Its cause tells the operator why.
func (s *Store) Lifetime() context.Context { return s.rollout.ctx }

// heard takes what a heartbeat found.
func (r *rollout) heard(upgrading bool, sealingKey []byte, peers []Node) {
	r.upgrading.Store(upgrading)
	r.hasPeers.Store(len(peers) > 0)
	if !r.store.db.Sealer.Use(sealingKey) {
		r.cancel(errors.New("another node has encrypted the secrets with a key that this one lacks: start it with that node's HOOKLINE_ENCRYPTION_KEY"))
	}
	select {
	case r.peers <- peers:
	default:
	}
}

// refused looks into a heartbeat's error. A later version may have dropped the function itself.
func (r *rollout) refused(ctx context.Context, err error) {
	if _, answered := errors.AsType[*pgconn.PgError](err); !answered {
		return
	}
	var fence migrations.Version
	if r.store.db.Writes.QueryRow(ctx, `SELECT fence FROM hookline.schema_state`).Scan(&fence) == nil && fence > migrations.Current() {
		r.cancel(fmt.Errorf("the database has moved on to schema version %d, and this hookline knows only %d: "+
			"run the newer hookline that upgraded it", fence, migrations.Current()))
	}
}

func (r *rollout) run() {
	defer close(r.stopped)
	for {
		select {
		case peers := <-r.peers:
			r.store.db.Failures.Report(failures.Upgrade, r.step(peers))
		case <-r.ctx.Done():
			return
		}
	}
}

func (r *rollout) step(peers []Node) error {
	if !r.upgrading.Load() {
		return r.store.rotateKey(r.ctx)
	}
	if slices.ContainsFunc(peers, Node.Older) {
		return nil
	}
	conn, err := r.store.db.Queries.Acquire(r.ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	finished, err := migrations.Finish(r.ctx, conn.Conn())
	if finished {
		r.store.db.Log.Info("no older node is left: finished the upgrade", "schema", migrations.Current())
	}
	return err
}
