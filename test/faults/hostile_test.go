package faults

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

const (
	hangingEndpoints, filteringEndpoints = 12, 2
	// costlyFilter looks at every pair of items, and matches nothing.
	costlyFilter = `message.data.exists(a, message.data.exists(b, a + b < 0))`
	// A salvo is a burst, a replay and an edit.
	maxSalvos, salvoPause = 20, 150 * time.Millisecond
)

// besideAHostileTenant has a burst delivered, with a mishap in it, while another tenant does its worst.
func (r *rig) besideAHostileTenant(mishap func()) {
	l, tenant := r.load, r.nodes[0].Tenant(r.t)
	hang, release := blackbox.Hold(blackbox.Status(http.StatusOK))
	receiver := blackbox.NewReceiver(r.t, hang)
	endpoints := tenant.Endpoints(hangingEndpoints+filteringEndpoints, func(n int) J {
		if n < hangingEndpoints {
			return receiver.Fields(J{"event_types": []string{"flood"}, "timeout": "30s", "max_in_flight": 32})
		}
		return receiver.Fields(J{"event_types": []string{"riddle"}, "filter": costlyFilter})
	})

	ctx, cancel := context.WithCancel(r.t.Context())
	var attacker sync.WaitGroup
	defer attacker.Wait()
	defer cancel()
	attacker.Go(func() {
		for n := 0; n < maxSalvos && ctx.Err() == nil; n++ {
			l.salvo("/v1/tenants/"+tenant.Name, endpoints[n*5%len(endpoints)].ID, n)
			time.Sleep(salvoPause)
		}
	})
	receiver.WaitRequests(hangingEndpoints)
	l.publishToAll(burstSize)
	mishap()
	l.catchUp()

	cancel()
	attacker.Wait()
	deletion := l.insist(http.MethodDelete, "/v1/tenants/"+tenant.Name, "")
	require.NotNil(r.t, deletion)
	deletion.Expect(http.StatusNoContent)
	release()
}

// salvo may be refused for being too much, or meet a node that is down, but no part of it may be invalid or get a 500.
func (l *load) salvo(tenant, endpoint string, n int) {
	batch := func(count int, message J) J { return J{"messages": slices.Repeat([]J{message}, count)} }
	endpoint = tenant + "/endpoints/" + endpoint
	for _, request := range []struct {
		method, path string
		body         J
	}{
		{http.MethodPost, tenant + "/messages/batch", batch(40, J{"type": "flood", "data": n})},
		{http.MethodPost, tenant + "/messages/batch", batch(2, J{"type": "riddle", "data": make([]int, 200)})},
		{http.MethodPost, endpoint + "/replays", J{"select": "all"}},
		{http.MethodPatch, endpoint, J{"name": fmt.Sprint("edit ", n), "max_in_flight": 1 + n}},
	} {
		if reply, err := l.anyDoor().Try(request.method, request.path, request.body); err == nil {
			assert.Contains(l.t, []int{http.StatusOK, http.StatusAccepted, http.StatusTooManyRequests, http.StatusServiceUnavailable},
				reply.Status, "%s %s: %s", request.method, request.path, reply.Body)
		}
	}
}
