package actors

import (
	"sync/atomic"
	"time"
)

const (
	// workerRest is how often goroutines without work are let go.
	workerRest = 2 * time.Second
	// mailboxThroughput is how many messages an actor takes before it yields, as Proto.Actor's default.
	mailboxThroughput = 300
)

// workers runs mailboxes and requests on goroutines that have run others
// before. Growing a fresh stack for each cost a fourteenth of the server's
// time. Nothing waits for a worker: if none is free, there is one more.
type workers struct {
	// jobs hands a job to a worker that waits for one. Nil sends it home.
	jobs     chan func()
	sweeping atomic.Bool
	live     atomic.Int32
}

func newWorkers() *workers { return &workers{jobs: make(chan func())} }

// Schedule and Throughput make it a Proto.Actor dispatcher.
func (w *workers) Schedule(job func()) {
	select {
	case w.jobs <- job:
	default:
		w.live.Add(1)
		go w.work(job)
		w.sweepLater()
	}
}

func (*workers) Throughput() int { return mailboxThroughput }

func (w *workers) work(job func()) {
	defer w.live.Add(-1)
	for ; job != nil; job = <-w.jobs {
		job()
	}
}

func (w *workers) sweepLater() {
	if w.live.Load() > 0 && !w.sweeping.Swap(true) {
		time.AfterFunc(workerRest, w.sweep)
	}
}

func (w *workers) sweep() {
	for {
		select {
		case w.jobs <- nil:
		default:
			w.sweeping.Store(false)
			w.sweepLater()
			return
		}
	}
}
