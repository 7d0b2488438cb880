package hookline

import (
	"context"
	"net/http"
	"sync"
)

// openRequests lets Close wait for requests on a server that the engine does not own.
// Those that come later are not waited for: once the store is closed they get 503.
type openRequests struct {
	next http.Handler

	mu      sync.RWMutex
	closing bool
	open    sync.WaitGroup
}

func (o *openRequests) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	o.mu.RLock()
	if !o.closing {
		o.open.Add(1)
		defer o.open.Done()
	}
	o.mu.RUnlock()
	o.next.ServeHTTP(w, r)
}

func (o *openRequests) wait(ctx context.Context) {
	o.mu.Lock()
	o.closing = true
	o.mu.Unlock()
	answered := make(chan struct{})
	go func() {
		o.open.Wait()
		close(answered)
	}()
	select {
	case <-answered:
	case <-ctx.Done():
	}
}
