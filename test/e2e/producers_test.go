package e2e

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

const producerCount = 8

// produce publishes count messages from several goroutines, as a careful producer does: after an
// error, a 429 or a 503 it sends the same idempotency key again. Wait returns the accepted ids.
func produce(t *testing.T, tenant blackbox.Tenant, count int) (wait func() []string) {
	t.Helper()
	ids := make([]string, count)
	var producers sync.WaitGroup
	for first := range producerCount {
		producers.Go(func() {
			for n := first; n < count; n += producerCount {
				if ids[n] = publishUntilAccepted(t, tenant, n); ids[n] == "" {
					return
				}
			}
		})
	}
	t.Cleanup(producers.Wait)
	return func() []string {
		if producers.Wait(); t.Failed() {
			t.FailNow()
		}
		return ids
	}
}

func publishUntilAccepted(t *testing.T, tenant blackbox.Tenant, n int) string {
	t.Helper()
	body := blackbox.Message{Type: "order.paid", Data: fmt.Sprint(n), IdempotencyKey: fmt.Sprint("key-", n)}.JSON()
	for deadline := time.Now().Add(blackbox.Timeout); t.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
		reply, err := tenant.Try(http.MethodPost, "/messages", body)
		if err == nil && reply.Status != http.StatusServiceUnavailable && reply.Status != http.StatusTooManyRequests {
			assert.Equal(t, http.StatusAccepted, reply.Status, "%s", reply.Body)
			return reply.Str("id")
		}
		if !assert.True(t, time.Now().Before(deadline), "message %d was never accepted: %v", n, err) {
			break
		}
	}
	return ""
}
