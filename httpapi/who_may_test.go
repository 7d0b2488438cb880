package httpapi

import (
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/testkit/awkward"
)

// Each canary is planted in the scene, and no reply to some of the callers may have it.
const (
	payloadCanary  = "canary-in-a-payload"
	responseCanary = "canary-in-a-response"
	privateCanary  = "canary-in-private-metadata"
	staffCanary    = "canary-in-the-name-of-a-key"
	secretCanary   = "canary-in-a-secret"
)

var hiddenFrom = map[string]callers{
	payloadCanary: readKeyWithoutPayloads | portalKey | foreigners, responseCanary: readKeyWithoutPayloads | portalKey | foreigners,
	privateCanary: tokens | portalKey, staffCanary: tokens | portalKey, `"acme"`: foreigners,
}

// credential is one caller of the test.
type credential struct {
	kind callers
	name string
	key  string
	// actor is what the audit trail calls it.
	actor string
}

type documentedOperation struct {
	OperationID string
	Scopes      []api.Scope `json:"x-scopes"`
	Roles       []api.Role  `json:"x-roles"`
	Security    []any
}

// scene is a tenant that has one of everything.
type scene struct {
	*fixture
	database *pgx.Conn
	receiver string
	// tenant is the path of name.Tenant.
	name   awkward.Name
	tenant string
	// kept has the id of the thing below each path, for requests that leave it as it is.
	kept   map[string]string
	serial int
	// seen has the canaries that some reply had.
	seen map[string]bool
}

func TestWhoMayCallEachRouteWhatTheySeeAndWhatIsAudited(t *testing.T) {
	t.Parallel()
	const metricsKey = "the-metrics-key-of-these-tests"
	s := newScene(newFixture(t, func(o *setup) {
		o.MetricsKey, o.Outbox, o.RevealSecrets = metricsKey, parkedOutbox(t, o.Store, 5000), true
	}))
	everyone := append(s.credentials(), credential{scraperKey, "the metrics key", metricsKey, ""})
	document := decode[struct {
		Paths map[string]map[string]documentedOperation
	}](s.get("/openapi.json"), http.StatusOK)

	unused := maps.Clone(whoMay)
	for _, template := range slices.Sorted(maps.Keys(document.Paths)) {
		for _, method := range slices.Sorted(maps.Keys(document.Paths[template])) {
			operation := document.Paths[template][method]
			row, listed := whoMay[operation.OperationID]
			if delete(unused, operation.OperationID); !assert.True(t, listed, "whoMay needs a row for %s", operation.OperationID) {
				continue
			}
			if method != "get" {
				assert.NotEmpty(t, string(row.audited)+row.unaudited, "%s needs an audit entry, or a reason", operation.OperationID)
			}
			row.checkDocumented(t, &operation)
			for _, who := range everyone {
				s.try(who, strings.ToUpper(method), template, &row)
			}
		}
	}
	assert.Empty(t, unused, "rows without a route")
	assert.ElementsMatch(t, slices.Collect(maps.Keys(hiddenFrom)), slices.Collect(maps.Keys(s.seen)), "a canary that nobody sees proves nothing")

	var trail string
	require.NoError(t, s.database.QueryRow(t.Context(), `SELECT string_agg(entry::text, '') FROM hookline.audit`).Scan(&trail))
	for _, secret := range []string{payloadCanary, responseCanary, privateCanary, secretCanary, "hlt_", "hlk_", "hlp_", "whsec_", adminKey} {
		assert.NotContains(t, trail, secret)
	}
}

func (c *contract) checkDocumented(t *testing.T, operation *documentedOperation) {
	t.Helper()
	if assert.Equal(t, c.may == public, len(operation.Security) == 0, operation.OperationID); c.may == public {
		return
	}
	for scope, kind := range map[api.Scope]callers{api.ScopePublish: publishToken, api.ScopeRead: readToken, api.ScopeManage: manageToken} {
		assert.Equal(t, c.may&kind != 0, slices.Contains(operation.Scopes, scope), "x-scopes of %s: %s", operation.OperationID, scope)
	}
	for role, kind := range map[api.Role]callers{api.RoleAdmin: namedAdminKey, api.RoleRead: readKey, api.RolePortal: portalKey} {
		assert.Equal(t, c.may&kind != 0, slices.Contains(operation.Roles, role), "x-roles of %s: %s", operation.OperationID, role)
	}
}

// try makes a request that is valid but for who makes it.
func (s *scene) try(who credential, method, template string, row *contract) {
	s.tryAt(who, method, s.fill(template, row.may&who.kind != 0 && method != http.MethodGet && row.audited != ""), row)
}

func (s *scene) tryAt(who credential, method, path string, row *contract) {
	allowed := row.may&who.kind != 0
	path += row.query
	body := strings.ReplaceAll(row.body, "#", s.next())
	before := s.lastEntry()
	r := s.as(who.key).call(method, path, body)
	about := who.name + ": " + r.request

	var entries []string
	switch {
	case allowed:
		assert.Equal(s.t, 2, r.status/100, "%s: %s", about, r.body)
		if row.audited != "" {
			entries = []string{who.actor + " " + string(row.audited)}
		}
	case who.kind == noKey:
		assert.Equal(s.t, http.StatusUnauthorized, r.status, about)
		assert.Equal(s.t, "Bearer", r.header.Get("WWW-Authenticate"), about)
	default:
		assert.Equal(s.t, http.StatusForbidden, r.status, about)
	}
	if who.kind == globalPublishToken && strings.HasPrefix(path, acme) {
		assert.Equal(s.t, http.StatusForbidden, s.as(who.key).call(method, strings.Replace(path, "acme", "_system", 1), body).status, about)
	}
	assert.ElementsMatch(s.t, entries, s.entriesAfter(before), about)
	if row.may == public {
		return
	}
	for canary, hidden := range hiddenFrom {
		if strings.Contains(r.body, canary) {
			s.seen[canary] = true
			assert.Zero(s.t, hidden&who.kind, "%s has %s", about, canary)
		}
	}
}

func (s *scene) lastEntry() (number int64) {
	require.NoError(s.t, s.database.QueryRow(s.t.Context(), `SELECT max(number) FROM hookline.audit`).Scan(&number))
	return number
}

func (s *scene) entriesAfter(number int64) (entries []string) {
	require.NoError(s.t, s.database.QueryRow(s.t.Context(), `SELECT array_agg(actor || ' ' || action) FROM hookline.audit WHERE number > $1`, number).Scan(&entries))
	return entries
}

func newScene(f *fixture) *scene {
	return newSceneOf(f, awkward.Name{Tenant: "acme", Type: "order.paid"})
}

func newSceneOf(f *fixture, name awkward.Name) *scene {
	tenant := "/v1/tenants/" + url.PathEscape(name.Tenant)
	s := &scene{fixture: f, name: name, tenant: tenant, database: f.connect(), kept: map[string]string{}, seen: map[string]bool{}}
	s.receiver = newReceiver(f.t, func(w http.ResponseWriter, _ *http.Request, _ []byte) { _, _ = io.WriteString(w, responseCanary) })
	subscriber := `{"url":"` + s.receiver + `","event_types":["` + name.Type + `"],`
	e := decode[api.Endpoint](f.post(tenant+"/endpoints", subscriber+`"private_metadata":{"note":"`+privateCanary+`"}}`), http.StatusCreated)
	endpoint := tenant + "/endpoints/" + e.ID.String()
	// This filter fails on the data, which its error must not quote.
	f.post(tenant+"/endpoints", subscriber+`"filter":"'a'.matches('(' + message.data)"}`).is(http.StatusCreated)
	body := `{"type":"` + name.Type + `","idempotency_key":"` + messageKey + `","data":"` + payloadCanary + `"}`
	message := decode[api.Receipt](f.post(tenant+"/messages", body), http.StatusAccepted)
	f.await("the deliveries", func() bool { return len(list[api.Delivery](f, tenant+"/deliveries?status=pending")) == 0 })
	s.kept[tenant+"/endpoints"], s.kept[tenant+"/messages"], s.kept["/v1/messages"] = e.ID.String(), message.ID.String(), message.ID.String()
	s.kept[endpoint+"/deliveries"] = list[api.Delivery](f, endpoint+"/deliveries")[0].ID.String()
	s.kept[endpoint+"/replays"] = s.create(endpoint + "/replays")
	f.await("the replay", func() bool { return len(list[api.Delivery](f, endpoint+"/deliveries?status=succeeded")) == 2 })
	return s
}

func (s *scene) credentials() []credential {
	all := []credential{{rootKey, "the root key", adminKey, "admin"}}
	for kind, body := range map[callers]string{
		namedAdminKey: `{"name":"` + staffCanary + `","role":"admin"}`, portalKey: `{"name":"links","role":"portal"}`,
		readKey: `{"name":"all","role":"read","payloads":true}`, readKeyWithoutPayloads: `{"name":"support","role":"read"}`,
	} {
		key := s.createKey(body)
		all = append(all, credential{kind, body, key.Token, key.ID.String()})
	}
	for kind, of := range map[callers][2]string{
		publishToken: {acme, "publish"}, readToken: {acme, "read"}, manageToken: {acme, "manage"}, globalPublishToken: {"/v1", "publish"},
		foreignPublishToken: {"/v1/tenants/Acme", "publish"}, foreignReadToken: {"/v1/tenants/Acme", "read"}, foreignManageToken: {"/v1/tenants/Acme", "manage"},
	} {
		token := s.createToken(of[0], `{"scope":"`+of[1]+`"}`)
		all = append(all, credential{kind, of[1] + " token of " + of[0], token.Token, token.ID.String()})
	}
	revoked := s.createKey(`{"name":"revoked","role":"admin"}`)
	s.delete("/v1/keys/" + revoked.ID.String()).is(http.StatusNoContent)
	for _, key := range []string{"", adminKey + "x", "hlt_madeup", revoked.Token} {
		all = append(all, credential{noKey, strconv.Quote(key), key, ""})
	}
	return all
}

func (s *scene) next() string {
	s.serial++
	return strconv.Itoa(s.serial)
}

// fill puts things that exist into a route's path: new ones for a request that is to change them.
func (s *scene) fill(template string, fresh bool) (path string) {
	for part := range strings.SplitSeq(template[1:], "/") {
		switch {
		case part == "{tenant}" && (!fresh || template != tenantPath):
			part = url.PathEscape(s.name.Tenant)
		case strings.HasPrefix(part, "{") && fresh:
			part = s.create(path)
		case strings.HasPrefix(part, "{"):
			if s.kept[path] == "" {
				s.kept[path] = s.create(path)
			}
			part = s.kept[path]
		}
		path += "/" + part
	}
	return path
}

// create makes a thing below a path, and returns its id or name.
func (s *scene) create(below string) string {
	post := func(path, body string) string {
		r := s.post(path, body)
		require.Equal(s.t, 2, r.status/100, "%s: %s", r.request, r.body)
		return decode[struct{ ID string }](r, r.status).ID
	}
	switch kind := below[strings.LastIndex(below, "/")+1:]; kind {
	case "tenants":
		name := url.PathEscape(s.name.Tenant + s.next())
		post(below+"/"+name+"/endpoints", endpointBody)
		return name
	case "event-types":
		name := url.PathEscape(s.name.Type + s.next())
		s.call(http.MethodPut, below+"/"+name, `{}`).is(http.StatusCreated)
		return name
	case "tasks":
		return post(s.fill(endpointPath, true)+"/deliveries/send-now", ``)
	case "sources":
		var id engine.SourceID
		require.NoError(s.t, id.UnmarshalText([]byte(post(below, sourceBody))))
		s.kept[below+"/"+id.String()+"/parked"] = s.park(id)
		return id.String()
	case "in":
		return post(s.tenant+"/sources", `{"type":"in","verify":{"scheme":"token","param":"proof","secret":"`+secretCanary+`"}}`)
	case "replays":
		if !strings.Contains(below, "/endpoints/") { // a job
			return post(below, `{"select":"missed"}`)
		}
		return post(below, replayBody)
	default:
		bodies := map[string]string{
			"endpoints": endpointBody, "messages": plainMessage, "tokens": `{"scope":"publish"}`, "keys": `{"name":"a","role":"read"}`,
		}
		require.Contains(s.t, bodies, kind, "the scene cannot make what is below %s", below)
		return post(below, bodies[kind])
	}
}

// park gives a source a parked record, and returns its number.
func (s *scene) park(id engine.SourceID) (number string) {
	require.NoError(s.t, s.setup.Store.Catalog.HoldRecords(s.t.Context(), id, []*engine.HeldRecord{{
		Record:    engine.Record{Headers: engine.RecordHeaders{{Name: "note", Value: payloadCanary}}, Body: []byte(payloadCanary)},
		ParkedRow: engine.ParkedRow{Reason: "unfit"},
	}}))
	require.NoError(s.t, s.database.QueryRow(s.t.Context(), `SELECT max(number)::text FROM hookline.held_records`).Scan(&number))
	return number
}
