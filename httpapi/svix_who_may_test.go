package httpapi

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/httpapi/internal/svix"
)

const (
	svixApp      = "/app/{app}"
	svixEndpoint = svixApp + "/endpoint/{endpoint}"
	svixMessage  = svixApp + "/msg/{message}"
	svixTarget   = `{"url":"` + nowhere + `","description":"#"}`
	svixHeaders  = `{"headers":{"X-Key":"` + secretCanary + `"}}`
	// acmeUID is the external id of the scene's tenant.
	acmeUID = "the-uid"
)

// twin says that one of the dialect's routes is open to the same callers as an operation of whoMay, and makes the same audit entry.
type twin struct {
	of string
	// body is a valid one. A "#" in it becomes a number that has not been used.
	body, query string
	// audited replaces the entry.
	audited api.AuditAction
}

var svixTwins = map[string]twin{
	"GET /app":          {of: "listTenants"},
	"POST /app":         {of: "putTenant", body: `{"name":"a","uid":"uid-#"}`, audited: "tenant.created"},
	"GET " + svixApp:    {of: "getTenant"},
	"PUT " + svixApp:    {of: "putTenant", body: `{"name":"#","uid":"` + acmeUID + `","metadata":{"a":"` + privateCanary + `"}}`},
	"PATCH " + svixApp:  {of: "updateTenant", body: `{"name":"#"}`},
	"DELETE " + svixApp: {of: "deleteTenant"},

	"GET " + svixApp + "/endpoint":            {of: "listEndpoints", query: "?order=ascending"},
	"POST " + svixApp + "/endpoint":           {of: "createEndpoint", body: `{"url":"` + nowhere + `","disabled":true}`},
	"GET " + svixEndpoint:                     {of: "getEndpoint"},
	"PUT " + svixEndpoint:                     {of: "updateEndpoint", body: `{"url":"` + nowhere + `","filterTypes":["t#"]}`},
	"PATCH " + svixEndpoint:                   {of: "updateEndpoint", body: svixTarget},
	"DELETE " + svixEndpoint:                  {of: "deleteEndpoint"},
	"GET " + svixEndpoint + "/headers":        {of: "getEndpoint"},
	"PUT " + svixEndpoint + "/headers":        {of: "updateEndpoint", body: svixHeaders},
	"PATCH " + svixEndpoint + "/headers":      {of: "updateEndpoint", body: svixHeaders},
	"GET " + svixEndpoint + "/secret":         {of: "revealSecret"},
	"POST " + svixEndpoint + "/secret/rotate": {of: "rotateSecret"},

	"POST " + svixApp + "/msg":               {of: "publishMessage", body: `{"eventType":"a","payload":{}}`},
	"GET " + svixApp + "/msg":                {of: "listMessages", query: "?order=ascending"},
	"GET " + svixMessage:                     {of: "getMessage"},
	"DELETE " + svixMessage + "/content":     {of: "erasePayload"},
	"GET " + svixMessage + "/endpoint":       {of: "getMessage"},
	"GET " + svixEndpoint + "/msg":           {of: "listDeliveries"},
	"GET " + svixEndpoint + "/stats":         {of: "getEndpointStats"},
	"POST " + svixEndpoint + "/recover":      {of: "startReplay", body: `{"since":"2020-01-01T00:00:00Z"}`},
	"POST " + svixEndpoint + "/send-example": {of: "testEndpoint", body: `{"eventType":"svix.ping"}`},

	"GET " + svixApp + "/attempt/endpoint/{endpoint}":      {of: "listDeliveries"},
	"GET " + svixApp + "/attempt/msg/{message}":            {of: "getMessage"},
	"GET " + svixMessage + "/attempt":                      {of: "getMessage"},
	"GET " + svixMessage + "/attempt/{attempt}":            {of: "getMessage"},
	"DELETE " + svixMessage + "/attempt/{attempt}/content": {of: "erasePayload", audited: "message.response_erased"},
	"GET " + svixMessage + "/endpoint/{endpoint}/attempt":  {of: "getMessage"},
	"POST " + svixMessage + "/endpoint/{endpoint}/resend":  {of: "startReplay"},

	"GET /event-type":           {of: "listEventTypes"},
	"POST /event-type":          {of: "putEventType", body: `{"name":"new#"}`, audited: "event_type.created"},
	"GET /event-type/{name}":    {of: "getEventType"},
	"PUT /event-type/{name}":    {of: "putEventType", body: `{"description":"#"}`},
	"PATCH /event-type/{name}":  {of: "putEventType", body: `{"description":"#"}`},
	"DELETE /event-type/{name}": {of: "deleteEventType", query: "?expunge=true"},

	"POST /auth/app-portal-access/{app}": {of: "createToken"},
	"POST /auth/dashboard-access/{app}":  {of: "createToken"},
}

func withSvix(o *setup) { o.web.SvixAPI, o.RevealSecrets = true, true }

func TestWhoMayCallEachOfSvixsRoutes(t *testing.T) {
	t.Parallel()
	s := newScene(newFixture(t, withSvix))
	s.patch(acme, `{"external_id":"`+acmeUID+`","metadata":{"a":"`+privateCanary+`"}}`).is(http.StatusOK)
	everyone := s.credentials()

	var routes []string
	for _, pattern := range svix.Routes() {
		routes = append(routes, strings.Replace(pattern, svix.Root, "", 1))
	}
	require.ElementsMatch(t, append(slices.Collect(maps.Keys(svixTwins)), "POST /auth/logout"), routes, "each route needs a row")
	for _, pattern := range slices.Sorted(maps.Keys(svixTwins)) {
		twin := svixTwins[pattern]
		row, listed := whoMay[twin.of]
		require.True(t, listed, pattern)
		if row.body, row.query = twin.body, twin.query; twin.audited != "" {
			row.audited = twin.audited
		}
		method, template, _ := strings.Cut(pattern, " ")
		for _, who := range everyone {
			s.tryAt(who, method, svix.Root+s.fillSvix(method, template, row.may&who.kind != 0 && method != http.MethodGet && row.audited != ""), &row)
		}
	}
	assert.True(t, s.seen[privateCanary], "a canary that nobody sees proves nothing")

	logout := contract{may: readToken | manageToken | foreignReadToken | foreignManageToken, audited: "token.revoked"}
	for _, who := range everyone {
		s.tryAt(who, http.MethodPost, svix.Root+"/auth/logout", &logout)
		if logout.may&who.kind != 0 {
			s.as(who.key).get("/v1/me").is(http.StatusUnauthorized)
		}
	}
}

// fillSvix is fill for the dialect. It names the application by its id and its uid in turn.
func (s *scene) fillSvix(method, template string, fresh bool) string {
	app := []string{"acme", acmeUID}[s.serial%2]
	if fresh && method == http.MethodDelete && template == svixApp {
		app = s.create("/v1/tenants")
	}
	path := strings.Replace(template, "{app}", app, 1)
	if ofMessage, rest, found := strings.Cut(path, "{message}/attempt/{attempt}"); found {
		return ofMessage + s.answeredAttempt() + rest
	}
	for name, own := range map[string]string{"{endpoint}": endpointPath, "{message}": tenantPath + "/messages/{id}", "{name}": eventTypePath} {
		if strings.Contains(path, name) {
			filled := s.fill(own, fresh)
			path = strings.Replace(path, name, filled[strings.LastIndex(filled, "/")+1:], 1)
		}
	}
	return path
}

// answeredAttempt returns the path from a new message's id to an attempt of it that has a response.
func (s *scene) answeredAttempt() string {
	message := decode[api.Receipt](s.post(acme+"/messages", `{"type":"`+s.name.Type+`","data":{}}`), http.StatusAccepted).ID.String()
	var attempts []struct{ ID string }
	s.await("an attempt", func() bool {
		attempts = decode[struct{ Data []struct{ ID string } }](s.get(svix.Root+"/app/acme/attempt/msg/"+message+"?status=0"), http.StatusOK).Data
		return len(attempts) > 0
	})
	return message + "/attempt/" + attempts[0].ID
}

func TestSvixsRoutesKeepToLocksAndTerms(t *testing.T) {
	t.Parallel()
	f := newFixture(t, withSvix, func(o *setup) { o.EndpointDefaults = []byte(`{"locked":["retry"],"timeout":"7s"}`) })
	e, own := f.createEndpoint(nowhere+"?key=hidden", `,"former_id":"ep_old","locked":["url","secret","headers","event_types","status"]`)
	customer, app := f.as(f.createToken(acme, `{"scope":"manage"}`).Token), svix.Root+"/app/acme"
	endpoint := app + "/endpoint/ep_old"

	for body, field := range map[string]string{`{"url":"https://other.invalid"}`: "url", `{"filterTypes":["a"]}`: "filterTypes", `{"disabled":true}`: "disabled"} {
		assert.Contains(t, customer.patch(endpoint, body).is(http.StatusForbidden).body, `"detail":"`+field+`: only the operator`)
	}
	customer.call(http.MethodPut, endpoint, `{"url":"https://other.invalid"}`).is(http.StatusForbidden)
	customer.patch(endpoint+"/headers", svixHeaders).is(http.StatusForbidden)
	customer.post(endpoint+"/secret/rotate", "").is(http.StatusForbidden)
	customer.get(endpoint + "/secret").is(http.StatusForbidden)
	customer.delete(endpoint).is(http.StatusForbidden)
	assert.NotContains(t, customer.patch(endpoint, `{"description":"mine"}`).is(http.StatusOK).body, "hidden")
	for _, name := range []string{"nobody", "_system"} {
		customer.get(svix.Root + "/app/" + name).is(http.StatusForbidden)
	}

	// A uid cannot take over what another endpoint's former id names.
	f.call(http.MethodPut, acme, `{"limits":{"max_in_flight":8}}`).is(http.StatusOK)
	customer.post(app+"/endpoint", `{"url":"`+nowhere+`","uid":"made"}`).is(http.StatusCreated)
	made := decode[api.Endpoint](customer.patch(acme+"/endpoints/made", `{"external_id":"ep_old"}`), http.StatusOK)
	assert.Equal(t, e.ID, decode[api.Endpoint](f.get(acme+"/endpoints/ep_old"), http.StatusOK).ID)
	customer.post(acme+"/endpoints", `{"url":"`+nowhere+`","former_id":"ep_mine"}`).refused(http.StatusForbidden, api.CodeForbidden, "former_id")
	f.post(acme+"/endpoints", `{"url":"`+nowhere+`","former_id":"ep_old"}`).refused(http.StatusConflict, api.CodeExternalIDTaken, "former_id")
	f.patch(own, `{"former_id":"ep_new"}`).invalid("former_id")

	assert.Equal(t, 8, made.MaxInFlight, "the tenant's ceiling")
	assert.Equal(t, "7s", made.Timeout.String(), "the operator's default")
	assert.Equal(t, e.Retry, made.Retry, "the operator's lock")

	f.patch(acme, `{"status":"suspended"}`).is(http.StatusOK)
	customer.post(app+"/endpoint", svixTarget).is(http.StatusForbidden)

	refusal := f.peer(func(o *setup) { o.RevealSecrets = false }).get(endpoint + "/secret").is(http.StatusForbidden)
	assert.Contains(t, refusal.body, "HOOKLINE_REVEAL_SECRETS")
	off := f.peer(func(o *setup) { o.web.SvixAPI = false })
	off.get(app).notFound()
	off.get(svix.Root + "/health").notFound()
}
