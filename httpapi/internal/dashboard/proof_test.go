package dashboard_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/certs"
)

func TestACustomerSetsKeepsAndRemovesCredentials(t *testing.T) {
	server, tenant := setUp(t)
	v := signedIn(t, server, newToken(tenant, "manage").Str("token"))
	endpoint, pair := tenant.Endpoint(blackbox.NewReceiverOver(t, blackbox.TLS)), certs.Issue(t, nil, "<b>client", time.Hour)
	settings := endpointPage(tenant, endpoint) + "/settings"
	save := func(values map[string]string) *page {
		form := v.get(settings).form(settings)
		for name, text := range values {
			form.Set(name, strings.ReplaceAll(text, "\n", "\r\n"))
		}
		return v.post(settings, form)
	}
	refused := save(map[string]string{"tls.certificate": pair.PEM}).expect(http.StatusUnprocessableEntity)
	assert.Contains(t, refused.textAt("about-tls.key"), "needs its private key")

	saved := save(map[string]string{
		"oauth2.token_url": "https://localhost/token", "oauth2.client_id": "id", "oauth2.client_secret": "hush", "oauth2.scopes": "a b",
		"tls.certificate": pair.PEM, "tls.key": pair.KeyPEM, "tls.ca": pair.PEM,
	}).expect(http.StatusOK)
	assert.Contains(t, saved.text(), "A certificate of this endpoint expires on "+pair.NotAfter.Format(time.DateOnly))
	assert.NotRegexp(t, "hush|PRIVATE", saved.form(settings).Encode())
	assert.Contains(t, v.get(endpointPage(tenant, endpoint)).text(), "<b>client, until")

	save(map[string]string{"name": "Renamed"}).expect(http.StatusOK)
	assert.JSONEq(t, `[["a","b"],"********"]`, endpoint.Read().Str("[oauth2.scopes,tls.key]"))
	refused = save(map[string]string{"url": "https://localhost/moved"}).expect(http.StatusUnprocessableEntity)
	assert.Contains(t, refused.textAt("about-oauth2.client_secret"), "give it again")
	save(map[string]string{"oauth2.client_secret": "other"}).expect(http.StatusOK)
	assert.Contains(t, v.get(endpointPage(tenant, endpoint)+"/history").text(), "The client secret was replaced.")

	save(map[string]string{"oauth2.token_url": "", "tls.certificate": "", "tls.ca": ""}).expect(http.StatusOK)
	assert.JSONEq(t, `[]`, endpoint.Read().Str("[oauth2,tls]"))
}
