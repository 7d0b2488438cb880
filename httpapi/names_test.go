package httpapi

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/internal/testkit/awkward"
)

func TestEveryRouteTakesAwkwardNames(t *testing.T) {
	t.Parallel()
	f := newFixture(t, func(o *setup) { o.RevealSecrets = true })
	document := decode[struct {
		Paths map[string]map[string]documentedOperation
	}](f.get("/openapi.json"), http.StatusOK)
	for _, name := range awkward.Names {
		s := newSceneOf(f, name)
		for template, operations := range document.Paths {
			if !strings.HasPrefix(template, tenantPath) && template != eventTypePath {
				continue
			}
			for method, operation := range operations {
				row := whoMay[operation.OperationID]
				s.try(credential{rootKey, name.Tenant, adminKey, "admin"}, strings.ToUpper(method), template, &row)
			}
		}
	}
}

func TestAwkwardNamesAreFoundAsTheyWereGiven(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	rest, err := client.New(client.Options{URL: f.url, APIKey: adminKey})
	require.NoError(t, err)
	for _, name := range awkward.Names {
		tenant, messageType, path := api.Tenant(name.Tenant), api.MessageType(name.Type), "/v1/tenants/"+url.PathEscape(name.Tenant)
		_, err := rest.PutEventType(t.Context(), messageType, api.EventTypeFields{})
		require.NoError(t, err)
		if !strings.HasSuffix(name.Type, "/") && !strings.HasPrefix(name.Type, "/") {
			assert.Equal(t, messageType, decode[api.EventType](f.get(eventTypesPath+"/"+name.Type), http.StatusOK).Name, "unescaped")
		}
		token := f.as(f.createToken(path, `{"scope":"publish"}`).Token)
		token.post(path+"/messages/batch", batchOf(`{"type":"`+name.Type+`","data":1}`, `{"type":"`+name.Type+`x","data":1}`)).is(http.StatusAccepted)
		token.post(path+"x/messages", plainMessage).is(http.StatusForbidden)

		messages := list[api.Message](f, path+"/messages?type="+url.QueryEscape(name.Type))
		require.Len(t, messages, 1, name)
		assert.Equal(t, messageType, messages[0].Type)
		located, err := rest.LocateMessage(t.Context(), messages[0].ID)
		require.NoError(t, err)
		assert.Equal(t, tenant, located.Tenant)
		found, err := rest.SearchAll(t.Context(), name.Tenant)
		require.NoError(t, err)
		require.Len(t, found.Tenants, 1, name)
		assert.Equal(t, tenant, found.Tenants[0].Name)
		assert.Len(t, list[api.TenantSummary](f, "/v1/tenants?q="+url.QueryEscape(name.Tenant[1:])), 1, name)
		assert.NotEmpty(t, list[api.AuditEntry](f, "/v1/audit?tenant="+url.QueryEscape(name.Tenant)), name)
	}
	for _, path := range []string{"/v1/tenants?order=asc", eventTypesPath + "?order=asc"} {
		seen := 0
		for cursor := new(""); cursor != nil; {
			page := decode[api.List[struct{ Name string }]](f.get(path+"&limit=1&cursor="+*cursor), http.StatusOK)
			if cursor = page.NextCursor; page.Data[0].Name != string(api.SystemTenant) {
				seen++
			}
		}
		assert.Equal(t, len(awkward.Names), seen, path)
	}
	for _, trick := range []string{"%2E%2E", "a%2Fb", "a%5Cb", "a%252Fb", "a%3F", "a%0A"} {
		f.post("/v1/tenants/"+trick+"/messages", plainMessage).invalid("tenant")
	}
}

func TestTimesAreReadAsPostgresPrintsThem(t *testing.T) {
	t.Parallel()
	want := time.Date(2030, 1, 31, 9, 0, 0, 250e6, time.UTC)
	for _, text := range []string{
		"2030-01-31 09:00:00.25+00", "2030-01-31 01:00:00.25-08", "2030-01-31 14:30:00.25+05:30", "2030-01-31 09:19:32.25+00:19:32", "2030-01-31 10:00:00.25+0100",
	} {
		for _, typed := range []string{text, strings.Replace(text, "+", " ", 1)} {
			got, err := queryTime("since", typed)
			require.NoError(t, err, typed)
			assert.Equal(t, want, got.UTC(), typed)
		}
	}
	_, err := queryTime("since", "2030-01-31 09:00:00")
	assert.Error(t, err, "without a zone it is no moment")
}
