package httpapi

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/service"
)

func TestIdsOfAnotherTenantAreNotFound(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_, endpoint := f.createEndpoint(nowhere, `,"status":"paused"`)
	receipt := f.publish(plainMessage)
	message := acme + "/messages/" + receipt.ID.String()
	replay := endpoint + "/replays/" + decode[api.Replay](f.post(endpoint+"/replays", `{"select":"all"}`), http.StatusAccepted).ID.String()
	token := f.createToken(acme, `{"scope":"read"}`)
	other := func(path string) string { return strings.Replace(path, "acme", "other", 1) }

	for _, path := range []string{message, endpoint, endpoint + "/deliveries", endpoint + "/replays", replay} {
		f.get(other(path)).notFound()
		f.as(token.Token).get(path).is(http.StatusOK)
	}
	for _, path := range []string{message + "/payload", endpoint, replay, acme + "/tokens/" + token.ID.String()} {
		f.delete(other(path)).notFound()
	}
	f.patch(other(endpoint), `{}`).notFound()
	f.post(other(endpoint)+"/test", ``).notFound()
	f.post(other(endpoint)+"/secret/rotate", ``).notFound()
	f.post(other(endpoint)+"/replays", `{"select":"all"}`).notFound()
	theirs := decode[api.Endpoint](f.post("/v1/tenants/other/endpoints", `{"url":"`+nowhere+`","status":"paused"}`), http.StatusCreated)
	f.post("/v1/tenants/other/endpoints/"+theirs.ID.String()+"/replays", `{"message_ids":["`+receipt.ID.String()+`"]}`).invalid("message_ids[0]")
}

func TestTokenIsShownOnceAndStoredHashed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	portal := f.createToken(acme, `{"scope":"manage","name":"Support","expires_in":"1h"}`)
	link, found := strings.CutPrefix(portal.PortalURL, "https://hooks.example.com/ui/portal?token=hlp_")
	assert.True(t, found, portal.PortalURL)
	assert.Equal(t, time.Hour, portal.ExpiresAt.Sub(portal.CreatedAt))
	global := f.createToken("/v1", `{"scope":"publish"}`)
	assert.Empty(t, global.PortalURL)

	var rows string
	require.NoError(t, f.connect().QueryRow(t.Context(), `SELECT string_agg(t::text || encode(t.hash, 'escape') || l::text || encode(l.hash, 'escape'), '')
		FROM hookline.tokens t, hookline.portal_links l`).Scan(&rows))
	assert.NotContains(t, rows, strings.TrimPrefix(portal.Token, "hlt_"))
	assert.NotContains(t, rows, link)

	portal.Token, portal.PortalURL, global.Token = "", "", ""
	assert.Equal(t, []api.Token{portal}, list[api.Token](f, acme+"/tokens"))
	assert.Equal(t, []api.Token{global, portal}, list[api.Token](f, "/v1/tokens"))

	f.post("/v1/tokens", `{"scope":"manage"}`).invalid("scope")
	for body, field := range map[string]string{
		`{}`: "scope", `{"scope":"admin"}`: "scope", `{"scope":"read","expires_in":"0s"}`: "expires_in",
		`{"scope":"read","expires_in":3600}`: "expires_in", `{"scope":"read","name":"\u0000"}`: "name",
	} {
		f.post(acme+"/tokens", body).invalid(field)
	}
}

func TestRevocationHoldsAtOnceHereAndWithinASecondElsewhere(t *testing.T) {
	t.Parallel()
	here := newFixture(t)
	elsewhere := here.peer()
	token, bystander := here.createToken(acme, `{"scope":"read"}`), here.createToken(acme, `{"scope":"read"}`)
	elsewhere.as(token.Token).get(acme + "/messages").is(http.StatusOK)
	here.as(token.Token).get(acme + "/messages").is(http.StatusOK)

	here.delete(acme + "/tokens/" + token.ID.String()).is(http.StatusNoContent)
	here.as(token.Token).get(acme+"/messages").refused(http.StatusUnauthorized, api.CodeUnauthorized, "")
	here.as(bystander.Token).get(acme + "/messages").is(http.StatusOK)
	time.Sleep(time.Second) // the promise itself, which a slow machine only makes easier to keep
	elsewhere.as(token.Token).get(acme+"/messages").refused(http.StatusUnauthorized, api.CodeUnauthorized, "")

	here.delete("/v1/tokens/" + token.ID.String()).notFound()
	here.delete("/v1/tokens/" + bystander.ID.String()).is(http.StatusNoContent)
	here.as(bystander.Token).get(acme + "/messages").is(http.StatusUnauthorized)
}

func TestExpiredTokenIsToldSo(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	token := f.createToken(acme, `{"scope":"publish","expires_in":"1us"}`)
	f.as(token.Token).post(acme+"/messages", plainMessage).refused(http.StatusUnauthorized, api.CodeTokenExpired, "")
}

// It runs alone, because its requests have to outrun the rate.
func TestOnlyPortalTokensAreRateLimited(t *testing.T) {
	f := newFixture(t)
	// The requests are refused after the check of the token and before the database, so they outrun the rate.
	passed := func(scope, method string) (count int, last *response) {
		caller := f.as(f.createToken(acme, `{"scope":"`+scope+`"}`).Token)
		for ; count < 5*service.TokenBurst; count++ {
			if last = caller.call(method, acme+"/messages?limit=0", ""); last.status == http.StatusTooManyRequests {
				break
			}
		}
		return count, last
	}
	for _, scope := range []string{"read", "manage"} {
		count, last := passed(scope, http.MethodGet)
		assert.GreaterOrEqual(t, count, service.TokenBurst)
		last.refused(http.StatusTooManyRequests, api.CodeRateLimited, "")
		assert.Equal(t, "1", last.header.Get("Retry-After"))
	}
	count, _ := passed("publish", http.MethodPost)
	assert.Equal(t, 5*service.TokenBurst, count)
}

func TestDocumentIsCompleteInItself(t *testing.T) {
	t.Parallel()
	text := newFixture(t).as("").get("/openapi.json")
	document := decode[struct {
		OpenAPI    string
		Components struct{ Schemas map[string]json.RawMessage }
		Paths      map[string]map[string]struct {
			RequestBody json.RawMessage
			Parameters  []struct{ Name, In string }
		}
	}](text, http.StatusOK)
	assert.Equal(t, "3.1.0", document.OpenAPI)
	for _, reference := range regexp.MustCompile(`"\$ref":"([^"]*)"`).FindAllStringSubmatch(text.body, -1) {
		assert.NotNil(t, document.Components.Schemas[strings.TrimPrefix(reference[1], "#/components/schemas/")], reference[1])
	}
	for path, operations := range document.Paths {
		for method, operation := range operations {
			assert.Equal(t, method == "post" || method == "put" || method == "patch", operation.RequestBody != nil, "%s %s", method, path)
			unexplained := path
			for _, parameter := range operation.Parameters {
				if parameter.In == "path" {
					unexplained = strings.Replace(unexplained, "{"+parameter.Name+"}", "", 1)
				}
			}
			assert.NotContains(t, unexplained, "{", "%s %s", method, path)
		}
	}
}
