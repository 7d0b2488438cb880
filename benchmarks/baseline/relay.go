package main

import (
	"context"
	"log/slog"
	"sync"
)

// maxWaiting bounds an endpoint's messages in memory. Beyond it, publishing waits.
const maxWaiting = 256

// relay gives each endpoint a goroutine and a channel.
type relay struct {
	mu      sync.RWMutex
	waiting map[int]chan message
	senders sync.WaitGroup
}

func newRelay() *relay { return &relay{waiting: map[int]chan message{}} }

func (r *relay) addEndpoint(ctx context.Context, e endpoint) error {
	ctx = context.WithoutCancel(ctx)
	waiting := make(chan message, maxWaiting)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting[e.id] = waiting
	r.senders.Go(func() {
		for m := range waiting {
			if err := send(ctx, e, m); err != nil {
				slog.Error("delivery lost", "error", err)
			}
		}
	})
	return nil
}

func (r *relay) accept(_ context.Context, endpointIDs []int, messages []message) error {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, id := range endpointIDs {
		waiting := r.waiting[id]
		for _, m := range messages {
			waiting <- m
		}
	}
	return nil
}

func (r *relay) stop(context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, waiting := range r.waiting {
		close(waiting)
	}
	r.senders.Wait()
	return nil
}
