package actors

import (
	"context"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/failures"
	"github.com/hookline/hookline/internal/wait"
)

// watchCertificates has certificates announced that expire soon, until ctx ends. While the log stands still and none is due it makes no query.
func (n *Node) watchCertificates(ctx context.Context) {
	var (
		seen = engine.Position(-1)
		due  time.Time
	)
	for wait.Sleep(ctx, n.store.Nodes.Intervals().Patience().Brief()) {
		head := n.store.Journal.Head()
		if head == seen && (due.IsZero() || n.store.Nodes.Now().Before(due)) {
			continue
		}
		next, err := n.store.Upkeep.AnnounceCertificates(ctx)
		if n.store.Failures.Report(failures.Certificates, err); err == nil {
			seen, due = head, next
		}
	}
	n.store.Failures.Report(failures.Certificates, ctx.Err())
}
