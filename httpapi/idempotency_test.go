package httpapi

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/eventstore/catalog"
)

const (
	plainEndpoint = `{"url":"` + nowhere + `"}`
	plainSource   = `{"type":"a","verify":{"scheme":"token","secret":"MARKER"}}`
)

func (f *fixture) postOnce(key, path, body string) *response {
	f.t.Helper()
	return f.call(http.MethodPost, path, body, keyHeader, key)
}

func (f *fixture) count(rows string) (count int) {
	f.t.Helper()
	conn := f.connect()
	require.NoError(f.t, conn.QueryRow(f.t.Context(), `SELECT count(*) FROM hookline.`+rows).Scan(&count))
	conn.Close(f.t.Context())
	return count
}

// repeatable is a request that takes a key, and the rows of which it makes one.
type repeatable struct{ path, body, rows string }

func (f *fixture) repeatables() []repeatable {
	f.t.Helper()
	_, endpoint := f.createEndpoint(nowhere, `,"status":"paused"`)
	return []repeatable{
		{acme + "/endpoints", `{"url":"` + nowhere + `","external_id":"17"}`, "endpoints"},
		{acme + "/sources", plainSource, "sources"},
		{acme + "/tokens", `{"scope":"manage"}`, "tokens"},
		{"/v1/tokens", `{"scope":"publish"}`, "tokens"},
		{endpoint + "/replays", `{"select":"all"}`, "tasks"},
		{endpoint + "/replays", `{"select":"all","resume":true}`, "tasks"},
		{endpoint + "/secret/rotate", ``, "events WHERE kind = 'endpoint.updated'"},
	}
}

// identity is what must be the same in each reply to a request.
type identity struct {
	ID, Secret, Token string
	PortalURL         string `json:"portal_url"`
}

func TestConcurrentTriesOnTwoNodesHaveOneEffect(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	nodes := []*fixture{f, newFixtureOn(t, f.databaseURL)}
	for _, r := range f.repeatables() {
		before := f.count(r.rows)
		replies := make([]*response, 6)
		var tries sync.WaitGroup
		for i := range replies {
			tries.Go(func() { replies[i] = nodes[i%2].postOnce("k"+r.body, r.path, r.body) })
		}
		tries.Wait()
		last := f.postOnce("k"+r.body, r.path, r.body)
		require.Less(t, last.status, 300, last.body)
		for _, reply := range replies {
			assert.Equal(t, decode[identity](last, last.status), decode[identity](reply, last.status), r.path)
		}
		assert.Equal(t, before+1, f.count(r.rows), r.path)
	}
	assert.Zero(t, f.count(`sealed WHERE position('whsec_' IN bytes) > 0 OR position('seed' IN bytes) > 0`))
}

func TestATryAfterACrashFindsTheChangeThatWasMade(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	// No reply is ever stored, as when the process dies right after the change.
	f.exec(`CREATE FUNCTION lose() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
		CREATE TRIGGER lose BEFORE UPDATE ON hookline.sealed FOR EACH ROW EXECUTE FUNCTION lose()`)
	for _, r := range f.repeatables() {
		before := f.count(r.rows)
		first := f.postOnce("k"+r.body, r.path, r.body)
		require.Less(t, first.status, 300, first.body)
		assert.Equal(t, decode[identity](first, first.status), decode[identity](f.postOnce("k"+r.body, r.path, r.body), first.status), r.path)
		assert.Equal(t, before+1, f.count(r.rows), r.path)
	}

	token := decode[identity](f.postOnce("revoked", acme+"/tokens", `{"scope":"read"}`), http.StatusCreated)
	f.delete(acme + "/tokens/" + token.ID).is(http.StatusNoContent)
	f.postOnce("revoked", acme+"/tokens", `{"scope":"read"}`).notFound()
	f.as(token.Token).get(acme + "/endpoints").is(http.StatusUnauthorized)
}

func TestAKeyBelongsToOneCallerPathAndBody(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	customer := f.holding("manage")
	first := customer.postOnce("k", acme+"/endpoints", `{"name":"n","url":"`+nowhere+`"}`).is(http.StatusCreated)
	id := decode[identity](first, http.StatusCreated).ID
	f.patched(acme+"/endpoints/"+id, `{"name":"changed"}`)

	again := customer.postOnce("k", acme+"/endpoints", ` {"url": "`+nowhere+`", "name": "n"}`).is(http.StatusCreated)
	assert.Equal(t, first.body, again.body)
	assert.Equal(t, first.header.Get("ETag"), again.header.Get("ETag"))
	customer.postOnce("k", acme+"/endpoints", plainEndpoint).refused(http.StatusConflict, api.CodeIdempotencyConflict, keyHeader)
	for _, other := range []*response{
		f.postOnce("k", acme+"/endpoints", plainEndpoint), f.holding("manage").postOnce("k", acme+"/endpoints", plainEndpoint),
		f.postOnce("k", "/v1/tenants/other/endpoints", plainEndpoint), f.postOnce("k", acme+"/sources", plainSource),
	} {
		assert.NotEqual(t, id, decode[identity](other, http.StatusCreated).ID)
	}
	assert.Equal(t, 4, f.count("endpoints"))

	f.postOnce("typo", acme+"/endpoints", `{"url":"nonsense"}`).invalid("url")
	f.postOnce("typo", acme+"/endpoints", plainEndpoint).is(http.StatusCreated)
	f.postOnce("dry", acme+"/endpoints/"+id+"/replays", `{"select":"all","dry_run":true}`).is(http.StatusOK)
	f.postOnce("dry", acme+"/endpoints/"+id+"/replays", `{"select":"all"}`).is(http.StatusAccepted)
	f.postOnce(strings.Repeat("k", 256), acme+"/endpoints", plainEndpoint).invalid(keyHeader)
}

func TestKeysAreBoundedAndExpire(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	customer := f.holding("manage")
	first := customer.postOnce("k", acme+"/endpoints", plainEndpoint).is(http.StatusCreated)
	f.exec(`INSERT INTO hookline.claims (tenant, key, id, by_token, expires_at)
		SELECT 'acme', int4send(n), gen_random_uuid(), true, now() + interval '2 days' FROM generate_series(2, $1) n`, catalog.MaxTokenClaims)
	customer.postOnce("one more", acme+"/endpoints", plainEndpoint).refused(http.StatusTooManyRequests, api.CodeRateLimited, keyHeader)
	assert.Equal(t, first.body, customer.postOnce("k", acme+"/endpoints", plainEndpoint).body)

	f.exec(`UPDATE hookline.claims SET expires_at = now() WHERE length(key) > 4`)
	sealed := f.count("sealed")
	f.exec(`SELECT hookline.sweep_keys(now(), '30 days', 100)`)
	assert.Equal(t, sealed-1, f.count("sealed"))
	assert.NotEqual(t, first.body, customer.postOnce("k", acme+"/endpoints", plainEndpoint).is(http.StatusCreated).body)
	f.postOnce("the admin's", acme+"/endpoints", plainEndpoint).is(http.StatusCreated)
}

func TestKeysGoWithTheirTenant(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first := f.postOnce("k", acme+"/endpoints", plainEndpoint).is(http.StatusCreated)
	f.delete(acme).is(http.StatusNoContent)
	f.await("its secrets to go", func() bool { return f.count("sealed") == 1 }) // the one that checks the key
	assert.NotEqual(t, first.body, f.postOnce("k", acme+"/endpoints", plainEndpoint).is(http.StatusCreated).body)
}

func TestIfMatchLetsOnlyOneOfTwoEditsPass(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for kind, body := range map[string]string{"/endpoints": plainEndpoint, "/sources": plainSource} {
		created := f.post(acme+kind, body)
		path, tag := acme+kind+"/"+decode[identity](created, http.StatusCreated).ID, created.header.Get("ETag")
		require.Regexp(t, `^".+"$`, tag)
		assert.Equal(t, tag, f.get(path).header.Get("ETag"))

		statuses := make([]int, 3)
		var edits sync.WaitGroup
		for i := range statuses {
			edits.Go(func() { statuses[i] = f.call(http.MethodPatch, path, `{"name":"n"}`, "If-Match", tag).status })
		}
		edits.Wait()
		assert.ElementsMatch(t, []int{http.StatusOK, http.StatusPreconditionFailed, http.StatusPreconditionFailed}, statuses)
		f.call(http.MethodDelete, path, "", "If-Match", tag).refused(http.StatusPreconditionFailed, api.CodePreconditionFailed, "")

		present := f.get(path).header.Get("ETag")
		for _, written := range []string{`"TAG"`, `W/"TAG"`, `TAG`, tag + `, "TAG"`, `*`} {
			header := strings.Replace(written, "TAG", strings.Trim(present, `"`), 1)
			present = f.call(http.MethodPatch, path, `{}`, "If-Match", header).is(http.StatusOK).header.Get("ETag")
		}
		f.call(http.MethodDelete, path, "", "If-Match", present).is(http.StatusNoContent)
	}
}
