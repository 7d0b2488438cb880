package httpapi

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/internal/convert"
)

// trail returns the newest entries first.
func (f *fixture) trail(query string) []api.AuditEntry {
	f.t.Helper()
	return list[api.AuditEntry](f, "/v1/audit?"+query)
}

func actionsOf(entries []api.AuditEntry) []api.AuditAction {
	return convert.Each(entries, func(e api.AuditEntry) api.AuditAction { return e.Action })
}

//nolint:thelper // the functions given to run are subtests
func TestAuditTrail(t *testing.T) {
	t.Parallel()
	shared := newFixture(t, withDashboard)
	run, database := shared.subtests(t), shared.connect()
	execute := func(statement string, args ...any) {
		_, err := database.Exec(t.Context(), statement, args...)
		require.NoError(t, err)
	}
	// flood adds entries of a tenant's tokens.
	flood := func(tenant, scope string, count int) {
		execute(`INSERT INTO hookline.audit (occurred_at, tenant, entry)
			SELECT now(), $1, jsonb_build_object('action', 'session.started', 'actor', jsonb_build_object('type', 'token', 'scope', $2::text))
			FROM generate_series(1, $3)`, tenant, scope, count)
	}

	run("staff see who, and a customer only its own people", func(t *testing.T, f *fixture) {
		key := f.createKey(`{"name":"Ada","role":"admin"}`)
		token := f.createToken(acme, `{"scope":"manage","name":"slow payer","subject":"u_7"}`)
		ada, customer := f.as(key.Token), f.as(token.Token)
		e, path := customer.createEndpoint(nowhere, `,"status":"paused"`)
		ada.patch(path, `{"name":"Shop","secret":"a secret of enough length","private_metadata":{"a":1}}`).is(http.StatusOK)
		ada.patch(path, `{"private_metadata":{"a":2}}`).is(http.StatusOK)
		type told struct {
			api.Actor
			changed []string
		}
		tell := func(e api.AuditEntry) told { return told{e.Actor, e.Changed} }
		byAda, byUser := api.Actor{Type: "key", ID: key.ID.String(), Name: "Ada"}, api.Actor{Type: "token", ID: token.ID.String(), Name: "slow payer", Subject: "u_7"}

		assert.Equal(t, []told{{byAda, []string{"private_metadata"}}, {byAda, []string{"name", "private_metadata", "secret"}}, {byUser, []string{}}},
			convert.Each(f.trail("object="+e.ID.String()), tell))
		assert.Equal(t, &byAda, list[api.Event](f, path+"/history")[0].Actor)
		assert.Len(t, f.trail("actor="+key.ID.String()), 2)
		assert.Len(t, f.trail("subject=u_7&action=endpoint.*"), 1)

		byAdmin := api.Actor{Type: "admin"}
		byUser.Name = ""
		assert.Equal(t, []told{{byAdmin, []string{"name", "secret"}}, {byUser, []string{}}}, convert.Each(customer.trail("object="+e.ID.String()), tell))
		assert.Equal(t, []api.Actor{byAdmin, byUser}, convert.Each(list[api.Event](customer, path+"/history"), func(e api.Event) api.Actor { return *e.Actor }))
		assert.Empty(t, customer.trail("actor="+key.ID.String()))
		assert.Equal(t, []api.AuditAction{"endpoint.updated", "token.created"}, actionsOf(customer.trail("tenant=acme&actor=admin")))
		customer.get("/v1/audit?tenant=other").is(http.StatusForbidden)
		f.get("/v1/audit?action=endpoint.made").invalid("action")
	})

	run("the history says who started a job", func(t *testing.T, f *fixture) {
		e, path := f.createEndpoint(newReceiver(t, func(http.ResponseWriter, *http.Request, []byte) {}), "")
		f.publish(plainMessage)
		f.await("the delivery", func() bool { return len(list[api.Delivery](f, path+"/deliveries?status=succeeded")) == 1 })
		key := f.createKey(`{"name":"Grace","role":"admin"}`)
		f.as(key.Token).post(acme+"/replays", `{"select":"all","endpoints":{"ids":["`+e.ID.String()+`"]}}`).is(http.StatusAccepted)
		f.await("the job", func() bool { return len(list[api.Event](f, path+"/history?type=replay.*")) > 0 })
		assert.Equal(t, "Grace", list[api.Event](f, path+"/history?type=replay.*")[0].Actor.Name)
	})

	run("a repeat, a refusal and a change of nothing make no entry", func(t *testing.T, f *fixture) {
		const tenant = "/v1/tenants/repeats"
		for range 2 {
			for path, body := range map[string]string{"/endpoints": `{"url":"` + nowhere + `","external_id":"a"}`, "/tokens": `{"scope":"read"}`, "/sources": sourceBody} {
				f.call(http.MethodPost, tenant+path, body, keyHeader, "once").is(http.StatusCreated)
			}
		}
		endpoint := tenant + "/endpoints/" + list[api.Endpoint](f, tenant+"/endpoints")[0].ID.String()
		f.post(tenant+"/endpoints", `{"url":"`+nowhere+`","external_id":"a"}`).is(http.StatusConflict) // which only the append knows
		f.call(http.MethodPatch, endpoint, `{"name":"b"}`, "If-Match", `"old"`).is(http.StatusPreconditionFailed)
		f.patch(endpoint, `{"external_id":"a"}`).is(http.StatusOK)
		f.patch(tenant+"/sources/"+list[api.Source](f, tenant+"/sources")[0].ID.String(), `{"type":"in"}`).is(http.StatusOK)
		f.post(endpoint+"/replays", `{"select":"all","dry_run":true}`).is(http.StatusOK)
		f.delete(tenant).is(http.StatusNoContent)
		f.delete(tenant).is(http.StatusNoContent)
		assert.ElementsMatch(t, []api.AuditAction{"endpoint.created", "token.created", "source.created", "tenant.deleted"}, actionsOf(f.trail("tenant=repeats")))
	})

	run("no change is made without its entry", func(t *testing.T, f *fixture) {
		const tenant = "/v1/tenants/unrecorded"
		execute(`ALTER TABLE hookline.audit ADD CONSTRAINT broken CHECK (tenant <> 'unrecorded')`)
		defer execute(`ALTER TABLE hookline.audit DROP CONSTRAINT broken`)
		for path, body := range map[string]string{"/endpoints": endpointBody, "/tokens": `{"scope":"read"}`, "/sources": sourceBody} {
			request, err := http.NewRequest(http.MethodPost, f.url+tenant+path, strings.NewReader(body))
			require.NoError(t, err)
			request.Header.Set("Authorization", "Bearer "+adminKey)
			answer := httptest.NewRecorder() // past the check against the document, which has no such failure
			f.server.ServeHTTP(answer, request)
			assert.Equal(t, http.StatusInternalServerError, answer.Code, path)
			assert.Empty(t, list[any](f, tenant+path))
		}
	})

	run("it outlives a tenant, and the next of that name sees none of it", func(t *testing.T, f *fixture) {
		const tenant = "/v1/tenants/reused"
		f.openLink(f.createToken(tenant, `{"scope":"read","subject":"first"}`).PortalURL)
		f.delete(tenant).is(http.StatusNoContent)
		next := f.as(f.createToken(tenant, `{"scope":"read","subject":"second"}`).Token)
		entries := f.trail("tenant=reused")
		require.Equal(t, []api.AuditAction{"token.created", "tenant.deleted", "session.started", "token.created"}, actionsOf(entries))
		assert.Equal(t, "first", entries[2].Actor.Subject)
		assert.Equal(t, map[string]string{"scope": "read", "subject": "second"}, entries[0].Details)
		assert.Equal(t, entries[:1], next.trail(""))

		period := "tenant=reused&since=" + entries[2].OccurredAt.Format(time.RFC3339Nano) + "&until=" + entries[0].OccurredAt.Format(time.RFC3339Nano)
		for order, want := range map[string][]api.AuditEntry{"desc": entries[1:3], "asc": {entries[2], entries[1]}} {
			first := decode[api.List[api.AuditEntry]](f.get("/v1/audit?limit=1&order="+order+"&"+period), http.StatusOK)
			assert.Equal(t, want, append(first.Data, f.trail(period+"&order="+order+"&cursor="+*first.NextCursor)...))
		}
	})

	run("a flood is refused, and keeps nobody else out", func(t *testing.T, f *fixture) {
		const tenant = "/v1/tenants/flood"
		manager, reader := f.createToken(tenant, `{"scope":"manage"}`).Token, f.createToken(tenant, `{"scope":"read"}`).Token
		flood("flood", "manage", catalog.MaxTokenEntries-1)
		e := decode[api.Endpoint](f.as(manager).post(tenant+"/endpoints", endpointBody), http.StatusCreated)
		f.as(manager).post(tenant+"/endpoints", endpointBody).refused(http.StatusTooManyRequests, api.CodeRateLimited, "")
		f.as(manager).get(tenant + "/endpoints/" + e.ID.String() + "/export").is(http.StatusTooManyRequests)
		assert.Empty(t, f.signIn(manager))
		f.as(manager).get(tenant + "/endpoints").is(http.StatusOK)
		assert.NotEmpty(t, f.signIn(reader))
		f.post(tenant+"/endpoints", endpointBody).is(http.StatusCreated)
		f.as(f.createToken(acme, `{"scope":"manage"}`).Token).createEndpoint(nowhere, "")

		execute(`UPDATE hookline.audit SET occurred_at = occurred_at - interval '25 hours' WHERE object = $1`, e.ID)
		f.as(manager).post(tenant+"/endpoints", endpointBody).is(http.StatusCreated)

		f.delete(tenant).is(http.StatusNoContent) // the next of that name starts afresh
		f.as(f.createToken(tenant, `{"scope":"manage"}`).Token).post(tenant+"/endpoints", endpointBody).is(http.StatusCreated)
	})

	run("a replay that resumes an endpoint says so", func(t *testing.T, f *fixture) {
		const tenant = "/v1/tenants/resumed"
		e := decode[api.Endpoint](f.post(tenant+"/endpoints", `{"url":"`+nowhere+`","status":"paused"}`), http.StatusCreated)
		for range 2 { // the second time it is active already
			f.post(tenant+"/endpoints/"+e.ID.String()+"/replays", `{"select":"all","resume":true}`).is(http.StatusAccepted)
		}
		entries := f.trail("tenant=resumed")
		require.Equal(t, []api.AuditAction{"replay.requested", "replay.requested", "endpoint.updated", "endpoint.created"}, actionsOf(entries))
		assert.Equal(t, []string{"status"}, entries[2].Changed)
	})

	run("a long search goes on over pages", func(t *testing.T, f *fixture) {
		token := f.createToken("/v1/tenants/long", `{"scope":"read"}`)
		flood("long", "read", 20_000)
		first := decode[api.List[api.AuditEntry]](f.as(token.Token).get("/v1/audit?action=token.*"), http.StatusOK)
		assert.Empty(t, first.Data)
		require.NotNil(t, first.NextCursor)
		second := decode[api.List[api.AuditEntry]](f.as(token.Token).get("/v1/audit?action=token.*&cursor="+*first.NextCursor), http.StatusOK)
		assert.Equal(t, []api.AuditAction{"token.created"}, actionsOf(second.Data))
		assert.Nil(t, second.NextCursor)
	})

	run("whoever follows it misses no entry that commits late", func(t *testing.T, f *fixture) {
		slow, err := f.connect().Begin(t.Context())
		require.NoError(t, err)
		_, err = slow.Exec(t.Context(), `SELECT hookline.audit('{"tenant":"late","action":"session.started","actor":{"type":"admin"}}')`)
		require.NoError(t, err)
		f.createToken("/v1/tenants/late", `{"scope":"read"}`)
		first := decode[api.List[api.AuditEntry]](f.get("/v1/audit?tenant=late&order=asc"), http.StatusOK)
		require.NoError(t, slow.Commit(t.Context()))
		assert.Equal(t, []api.AuditAction{"session.started", "token.created"}, actionsOf(append(first.Data, f.trail("tenant=late&order=asc&cursor="+first.FollowCursor)...)))
	})
}
