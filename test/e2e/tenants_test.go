package e2e

import (
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

var suspended = J{"status": "suspended"}

func put(tenant blackbox.Tenant, fields J) *blackbox.Reply {
	return tenant.Do(http.MethodPut, "", fields)
}

func limit(tenant blackbox.Tenant, limits J) {
	tenant.Patch("", J{"limits": limits}).Expect(http.StatusOK)
}

// tokenOf returns the tenant as one of its own tokens calls it.
func tokenOf(tenant blackbox.Tenant, scope string) blackbox.Tenant {
	tenant.Client = tenant.WithToken(tenant.Post("/tokens", J{"scope": scope}).Expect(http.StatusCreated).Str("token"))
	return tenant
}

func requireLimit(t *testing.T, reply *blackbox.Reply, status int, name string) {
	t.Helper()
	require.Equal(t, name, reply.Expect(status).Str("limit"))
	require.Contains(t, reply.Str("detail"), "limit "+name)
}

func TestASuspendedTenantIsSentNothingAndLosesNothing(t *testing.T) {
	tenant, receiver := setUp(t)
	endpoint, customer, producer := tenant.Endpoint(receiver), tokenOf(tenant, "manage"), tokenOf(tenant, "publish")
	first := publishOne(tenant)
	endpoint.WaitDeliveries("succeeded") // so that its actor is running

	tenant.Patch("", suspended).Expect(http.StatusOK)
	second := publishOne(producer)
	replay(t, endpoint, J{"message_ids": []string{first}})
	endpoint.Post("/deliveries/send-now", nil).Expect(http.StatusAccepted)
	endpoint.WaitDeliveries("succeeded", "suspended", "suspended")
	require.Equal(t, "suspended", endpoint.Read().Str("health.limited_by"))

	own := customer.EndpointWithID(endpoint.ID)
	for _, refused := range []*blackbox.Reply{
		endpoint.Post("/test", J{}), own.Post("/test", J{}), own.Patch("", paused), own.Delete(""), own.Post("/secret/rotate", J{}),
		own.Post("/replays", J{"select": "all"}), customer.Post("/replays", J{"select": "all"}), customer.Post("/endpoints", receiver.Fields()),
	} {
		require.Equal(t, "tenant_suspended", refused.Expect(http.StatusForbidden).Str("code"))
	}
	require.Len(t, own.Deliveries(), 3)
	require.Equal(t, "suspended", customer.Get("").Expect(http.StatusOK).Str("status"))
	require.Equal(t, []string{first}, receiver.IDs())

	tenant.Patch("", active).Expect(http.StatusOK)
	receiver.WaitRequests(3)
	require.Equal(t, []string{first, second, first}, receiver.IDs())
	own.Update(paused)
}

func TestLoweringACeilingBindsTheEndpointsThatExist(t *testing.T) {
	tenant, receiver := setUp(t)
	endpoint := tenant.Endpoint(receiver, J{"ordering": "best_effort", "max_in_flight": 8, "rate_limit": 500})
	receiver.WaitAccepted(publishOne(tenant))
	own := tokenOf(tenant, "manage").EndpointWithID(endpoint.ID)

	limit(tenant, J{"max_in_flight": 1, "rate_limit": 20})
	requireLimit(t, own.Patch("", J{"rate_limit": 21}), http.StatusUnprocessableEntity, "rate_limit")
	requireLimit(t, own.Patch("", J{"max_in_flight": 2}), http.StatusUnprocessableEntity, "max_in_flight")
	started := time.Now()
	receiver.WaitAccepted(publishMany(tenant, 6)...)
	require.GreaterOrEqual(t, time.Since(started), 240*time.Millisecond, "five gaps at 20 a second")

	shown := own.Patch("", own.Read().Body).Expect(http.StatusOK)
	require.Equal(t, []int{1, 20}, []int{shown.Int("max_in_flight"), shown.Int("rate_limit")})
	limit(tenant, nil)
	shown = own.Read()
	require.Equal(t, []int{8, 500}, []int{shown.Int("max_in_flight"), shown.Int("rate_limit")}, "sent back, the ceilings did not become its own")
	limit(tenant, J{"rate_limit": 20})
	require.Equal(t, 20, own.Update(J{"rate_limit": nil}).Int("rate_limit"))
}

func TestATypeBeyondTheLimitIsNeitherDeliveredNorReplayedNorShown(t *testing.T) {
	tenant, receiver := setUp(t)
	endpoint, customer := tenant.Endpoint(receiver), tokenOf(tenant, "manage")
	own := customer.EndpointWithID(endpoint.ID)
	delivered := tenant.Publish("payroll.run", `{}`)
	endpoint.WaitDeliveries("succeeded")
	endpoint.Update(paused)
	pending := tenant.Publish("payroll.run", `{}`)

	limit(tenant, J{"event_types": []string{"order.*", "*.created"}})
	later, allowed := tenant.Publish("payroll.run", `{}`), publishOne(tenant)
	endpoint.Update(active)
	require.Contains(t, endpoint.WaitDeliveries("succeeded", "cancelled", "succeeded")[1].Attempts[0].Error, "event_types")
	require.Equal(t, 1, own.Post("/replays", J{"select": "all", "dry_run": true}).Expect(http.StatusOK).Int("matched"))
	require.Equal(t, 1, customer.Post("/replays", J{"select": "all", "dry_run": true}).Expect(http.StatusOK).Int("matched"))
	replay(t, endpoint, J{"message_ids": []string{delivered, pending, later, allowed}})
	endpoint.WaitDeliveries("succeeded", "cancelled", "succeeded", "succeeded")
	require.Equal(t, []string{delivered, allowed, allowed}, receiver.IDs())

	at := "/endpoints/" + endpoint.ID
	for _, path := range []string{
		"/messages", "/messages?type=*", "/deliveries", "/deliveries?type=*.*", "/stats?group_by=type", "/stats/slowest",
		at + "/deliveries", at + "/history", at + "/export",
	} {
		require.Contains(t, string(tenant.Get(path).Expect(http.StatusOK).Body), "payroll", path)
		shown := string(customer.Get(path).Expect(http.StatusOK).Body)
		require.Contains(t, shown, "order.paid", path)
		require.NotContains(t, shown, "payroll", path)
	}
	require.Empty(t, customer.List("/messages?type=payroll.*"))
	customer.Get("/messages/" + delivered).Expect(http.StatusNotFound)
	request := "/deliveries/" + endpoint.Deliveries()[0].ID + "/request"
	endpoint.Get(request).Expect(http.StatusOK)
	own.Get(request).Expect(http.StatusNotFound)
	require.Contains(t, string(tenant.Get("/search?q="+delivered).Body), "payroll")
	require.NotContains(t, string(customer.Get("/search?q="+delivered).Body), "payroll")

	requireLimit(t, own.Patch("", J{"event_types": []string{"order.paid", "payroll.run"}}), http.StatusUnprocessableEntity, "event_types")
	requireLimit(t, own.Post("/test", J{"type": "payroll.run"}), http.StatusUnprocessableEntity, "event_types")
	own.Update(J{"event_types": []string{"payroll.*"}}) // which has payroll.created
}

func TestTwoNodesHoldATenantToTheSameTerms(t *testing.T) {
	t.Parallel()
	first := blackbox.Start(t, Env{"HOOKLINE_TENANT_DEFAULTS": `{"endpoints": 3}`, "HOOKLINE_IDLE_AFTER": "10ms"})
	second := first.Peer()
	receiver, operator := blackbox.NewReceiver(t), blackbox.NewReceiver(t)
	first.TenantNamed(t, "_system").Endpoint(operator, J{"event_types": []string{"tenant.*"}})
	tenants := []blackbox.Tenant{first.TenantNamed(t, "acme"), second.TenantNamed(t, "acme")}
	put(tenants[0], J{"name": "Acme", "status": "suspended"}).Expect(http.StatusCreated)

	statuses := make(chan int, 16)
	for n := range cap(statuses) {
		go func() {
			reply, err := tenants[n%2].Try(http.MethodPost, "/endpoints", receiver.Fields())
			if err != nil {
				reply = &blackbox.Reply{}
			}
			statuses <- reply.Status
		}()
	}
	counts := map[int]int{}
	for range cap(statuses) {
		counts[<-statuses]++
	}
	require.Equal(t, map[int]int{http.StatusCreated: 3, http.StatusForbidden: 13}, counts)
	requireLimit(t, tenants[1].Post("/endpoints", receiver.Fields()), http.StatusForbidden, "endpoints")

	// The endpoints' actors are gone by the time that the suspension ends.
	publishOne(tenants[0])
	for _, node := range []*blackbox.Server{first, second} {
		blackbox.Wait(t, "the actors to retire", func() bool {
			return !liveActors.Match(node.Admin(t).Get("/metrics").Body)
		})
	}
	require.Zero(t, receiver.Count())
	tenants[1].Patch("", J{"status": "active", "limits": J{"publish_rate": 0.01}}).Expect(http.StatusOK)
	receiver.WaitRequests(3)

	// One node learns of the rate, and then of what the other has accepted. A repeat costs nothing, so it can ask.
	repeat := blackbox.Message{Type: "order.paid", Data: `{}`, IdempotencyKey: "once"}.JSON()
	paced := []blackbox.Tenant{first.TenantNamed(t, "paced"), second.TenantNamed(t, "paced")}
	paced[0].Post("/messages", repeat).Expect(http.StatusAccepted)
	limit(paced[0], J{"publish_rate": 1})
	var refusal *blackbox.Reply
	blackbox.Wait(t, "the second node to refuse", func() bool {
		paced[0].Post("/messages/batch", J{"messages": slices.Repeat([]J{{"type": "order.paid", "data": 1}}, 3)})
		refusal = paced[1].Post("/messages", repeat)
		return refusal.Status != http.StatusAccepted
	})
	requireLimit(t, refusal, http.StatusTooManyRequests, "publish_rate")

	db := tablesOf(t, first)
	requireVerified(t, first)
	db.exec(`UPDATE tenants SET terms = '{}', endpoints = 0 WHERE id = 'acme'`)
	require.Regexp(t, `tenants: .*acme.* differs in endpoints, terms`, first.Command("rebuild", "--verify").Run(t).Output())

	paced[1].Delete("").Expect(http.StatusNoContent)
	paced[1].Get("").Expect(http.StatusNotFound)
	var told []string
	for _, request := range operator.WaitRequests(4) {
		told = append(told, request.Get("type").Str+" "+request.Get("data").Raw)
	}
	require.Equal(t, []string{
		`tenant.created {"tenant":"acme","name":"Acme","status":"suspended"}`,
		`tenant.updated {"tenant":"acme","name":"Acme","status":"active","changed":["limits.publish_rate","status"]}`,
		`tenant.updated {"tenant":"paced","status":"active","changed":["limits.publish_rate"]}`,
		`tenant.deleted {"tenant":"paced"}`,
	}, told)

	first.Stop()
	second.Stop()
	require.Zero(t, first.Command("rebuild").Run(t).ExitCode())
	require.Equal(t, 1, db.count(`tenants WHERE name = 'Acme' AND endpoints = 3 AND terms ? 'limits'`))
}

var liveActors = regexp.MustCompile(`(?m)^hookline_actors\S* [1-9]`)

func TestTheCommandLineManagesATenant(t *testing.T) {
	t.Parallel()
	server := blackbox.Shared(t)
	tenant := server.Tenant(t)
	run := func(args ...string) *blackbox.Process {
		return server.Command(append([]string{"tenants"}, args...)...).Run(t)
	}
	require.Contains(t, run("suspend", tenant.Name).Stderr(), "no such tenant")
	require.Regexp(t, `Name +Acme Inc\.\n(?s:.*)endpoints +0 of 5\n`, run("put", tenant.Name, `{"name": "Acme Inc.", "limits": {"endpoints": 5}}`).Output())
	require.Regexp(t, `Status +suspended`, run("suspend", tenant.Name).Output())
	require.Regexp(t, tenant.Name+` +suspended +0 +0 +- +0 +- +Acme Inc\.`, run("-q", tenant.Name, "--sort", "backlog").Output())
	require.Regexp(t, `tenant +`+tenant.Name+` +\S+ +Acme Inc\.`, server.Command("find", tenant.Name).Run(t).Output())
	require.Regexp(t, `endpoints +0 of 100 \(default\)\n`, run("update", tenant.Name, `{"limits": {"endpoints": null}}`).Output())
	require.Contains(t, run("resume", tenant.Name, "--json").Output(), `"status":"active"`)
	require.Contains(t, run("delete", tenant.Name).Stderr(), "--yes")
	require.Zero(t, run("delete", tenant.Name, "--yes").ExitCode())
	require.Equal(t, 1, run("get", tenant.Name).ExitCode())
}

func TestRetentionTakesNeitherASuspendedTenantsRecordNorItsDeliveries(t *testing.T) {
	server, tenant, db := startForgetful(t)
	receiver, other := blackbox.NewReceiver(t), server.Tenant(t)
	put(tenant, suspended).Expect(http.StatusCreated)
	kept, expiring := tenant.Endpoint(receiver), other.Endpoint(receiver, paused)
	id := publishOne(tenant)
	kept.WaitDeliveries("suspended")
	kept.Update(J{"status": "disabled"})
	publishOne(other)
	expiring.WaitDeliveries("paused")
	expiring.Update(J{"status": "disabled"})

	expiring.WaitField("health.pending", "0")
	db.waitCount(0, `events WHERE kind = 'tenant.created'`)
	kept.WaitDeliveries("suspended")
	requireVerified(t, server)
	kept.Update(active)
	tenant.Patch("", active).Expect(http.StatusOK)
	receiver.WaitAccepted(id)
}
