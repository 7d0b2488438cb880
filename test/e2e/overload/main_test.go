package overload

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { blackbox.MainAlone(m) }

type (
	J   = blackbox.J
	Env = blackbox.Env
)

const mebibyte = 1 << 20

func payload(size int) string { return `"` + strings.Repeat("x", size-2) + `"` }

func startBehindProxy(t *testing.T, env Env) (*blackbox.Server, *pgtest.Proxy) {
	t.Helper()
	proxy := pgtest.NewProxy(t, pgtest.NewMigratedDatabase(t))
	return blackbox.Start(t, env, Env{"HOOKLINE_DATABASE_URL": proxy.URL()}), proxy
}

// requirePeakMemory bounds the most memory that the server has ever had resident.
func requirePeakMemory(t *testing.T, server *blackbox.Server, mostMiB int) {
	t.Helper()
	if runtime.GOOS != "linux" || blackbox.UnderRace() {
		t.Log("memory is measured only on Linux, without the race detector")
		return
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.PID()))
	require.NoError(t, err)
	kibibytes, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(string(status))[1])
	require.NoError(t, err)
	t.Logf("peak memory: %d MiB", kibibytes>>10)
	require.LessOrEqual(t, kibibytes>>10, mostMiB)
}

// crowd is many callers who make one request each, at once.
type crowd struct {
	sync.WaitGroup
	mu       sync.Mutex
	statuses map[int]int
}

func startCrowd(t *testing.T, size int, client blackbox.Client, method, path string, body []byte) *crowd {
	t.Helper()
	c := &crowd{statuses: map[int]int{}}
	t.Cleanup(c.Wait)
	for range size {
		c.Go(func() {
			reply, err := client.Try(method, path, body)
			if err != nil {
				t.Error(err)
				return
			}
			if reply.Status == http.StatusTooManyRequests || reply.Status == http.StatusServiceUnavailable {
				assert.NotEmpty(t, reply.Header.Get("Retry-After"))
			}
			c.mu.Lock()
			defer c.mu.Unlock()
			c.statuses[reply.Status]++
		})
	}
	return c
}

func (c *crowd) got(status int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.statuses[status]
}

// slowReceiver keeps no bodies, and answers no request until it is released.
type slowReceiver struct {
	url                     string
	arrived, open, answered atomic.Int64
	release                 func()
}

func newSlowReceiver(t *testing.T) *slowReceiver {
	t.Helper()
	released := make(chan struct{})
	r := &slowReceiver{release: sync.OnceFunc(func() { close(released) })}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		if _, err := io.Copy(io.Discard, request.Body); err != nil {
			return
		}
		r.arrived.Add(1)
		r.open.Add(1)
		defer r.open.Add(-1)
		select {
		case <-released:
			r.answered.Add(1)
		case <-request.Context().Done():
		}
	}))
	t.Cleanup(func() { r.release(); server.Close() })
	r.url = server.URL
	return r
}

// subscribe creates endpoints that wait for the receiver as long as they may, and retry promptly.
func (r *slowReceiver) subscribe(tenant blackbox.Tenant, count int, messageType string, inFlight int) (last blackbox.Endpoint) {
	return tenant.Endpoints(count, func(int) J {
		return J{
			"url": r.url, "event_types": []string{messageType}, "max_in_flight": inFlight,
			"timeout": "30s", "retry": J{"schedule": []string{"10ms", "10ms", "10ms"}}, "breaker": J{"failures": 0},
		}
	})[count-1]
}

func waitAtLeast(t *testing.T, count int, what string, counter *atomic.Int64) {
	t.Helper()
	blackbox.WaitEqual(t, count, what, func() int { return min(count, int(counter.Load())) })
}
