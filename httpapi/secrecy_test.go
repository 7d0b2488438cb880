package httpapi

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

func (f *fixture) holding(scope string) *fixture {
	f.t.Helper()
	return f.as(f.createToken(acme, `{"scope":"`+scope+`"}`).Token)
}

func (f *fixture) exec(statement string, args ...any) {
	f.t.Helper()
	_, err := f.connect().Exec(f.t.Context(), statement, args...)
	require.NoError(f.t, err)
}

func TestSavedHeadersReachNoNewHost(t *testing.T) {
	t.Parallel()
	f := newFixture(t, func(o *setup) { o.EndpointDefaults = []byte(`{"headers":{"User-Agent":"Operator/1"}}`) })
	customer := f.holding("manage")
	e, path := f.createEndpoint(nowhere, `,"headers":{"X-Key":"MARKER"}`)
	const elsewhere = `"url":"https://elsewhere.invalid/hook"`
	for _, caller := range []*fixture{customer, f} {
		caller.patch(path, `{`+elsewhere+`}`).invalid("headers.X-Key")
		caller.patch(path, `{`+elsewhere+`,"headers":{"x-key":"********"}}`).invalid("headers.x-key")
		caller.patch(path, strings.Replace(caller.get(path).body, "receiver.invalid", "receiver.invalid:8443", 1)).invalid("headers.X-Key")
		caller.patch(path, `{"headers":{"X-Key":"Bearer ********"}}`).invalid("headers.X-Key")
	}
	customer.patched(path, `{"url":"https://receiver.invalid/another"}`)
	assert.Equal(t, "MARKER", f.stored(e).Headers["X-Key"])

	customer.patched(path, `{`+elsewhere+`,"headers":{"X-Key":"again"}}`)
	assert.Equal(t, map[string]string{"X-Key": "again", "User-Agent": "Operator/1"}, f.stored(e).Headers, "every host gets the operator's")
	customer.patched(path, `{"headers":{"X-Key":null,"User-Agent":"MARKER"}}`)
	customer.patch(path, `{"url":"`+nowhere+`"}`).invalid("headers.User-Agent")
}

func TestTokensSeeNoValueOfAQuery(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	e, path := f.createEndpoint(nowhere+"?code=MARKER", "")
	assert.Equal(t, nowhere+"?code=MARKER", e.URL)
	for _, caller := range []*fixture{f.holding("read"), f.holding("manage")} {
		for _, page := range []string{path, acme + "/endpoints", path + "/history", path + "?at=2999-01-01T00:00:00Z"} {
			body := caller.get(page).is(http.StatusOK).body
			assert.Contains(t, body, nowhere+"?code=********")
			assert.NotContains(t, body, "MARKER")
		}
	}
	customer := f.holding("manage")
	assert.Equal(t, nowhere+"2?code=********", customer.patched(path, `{"url":"`+nowhere+`2?code=********"}`).URL)
	customer.patch(path, `{"url":"https://elsewhere.invalid/?code=********"}`).invalid("url")
	assert.Equal(t, nowhere+"2?code=MARKER", f.stored(e).URL)
}

// echoing makes an endpoint whose receiver repeats its secrets, and waits for one attempt.
func (f *fixture) echoing() (path string, pages []string) {
	f.t.Helper()
	url := newReceiver(f.t, func(w http.ResponseWriter, r *http.Request, _ []byte) {
		w.WriteHeader(http.StatusUnauthorized)
		start := fmt.Sprintf("refused %s at %s ", r.Header.Get("X-Key"), r.URL)
		fmt.Fprintf(w, "%-*s%s", engine.MaxResponseBytes-len("MARKER"), start, r.Header.Get("X-Key"))
	})
	_, path = f.createEndpoint(url+"/?code=MARKER-query", `,"headers":{"X-Key":"MARKER-header"},"retry":{"schedule":[]}`)
	receipt := f.publish(plainMessage)
	f.await("an attempt", func() bool { return len(list[api.Delivery](f, path+"/deliveries?status=failed")) == 1 })
	return path, []string{path + "/deliveries", path + "/history", acme + "/messages/" + receipt.ID.String()}
}

func (r *response) showsOnlyMasks() {
	r.t.Helper()
	assert.Contains(r.t, r.is(http.StatusOK).body, "refused ******** at /?code=********", r.request)
	assert.NotContains(r.t, r.body, "MARK", r.request)
}

func TestAResponseIsMaskedBeforeItIsStoredOrShown(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	path, pages := f.echoing()
	customer := f.holding("manage")
	customer.post(path+"/test", "").showsOnlyMasks()
	f.patched(path, `{"headers":null}`)
	for _, page := range pages {
		customer.get(page).showsOnlyMasks()
	}
	assert.Zero(t, f.count(`responses WHERE position('MARK' IN body) > 0`))
}

func TestResponsesStoredWithTheirSecretsAreMaskedWhenRead(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	path, pages := f.echoing()
	f.exec(`UPDATE hookline.responses SET body = convert_to(rpad('refused MARKER-header at /?code=MARKER-query', 1018) || 'MARKER', 'UTF8')`)
	f.exec(`UPDATE hookline.unredacted_responses SET through = (SELECT max(position) FROM hookline.events)`)
	for range 6 {
		f.patched(path, `{"url":"`+nowhere+`","headers":{"X-Key":"another"}}`)
	}
	reader := f.holding("read")
	for _, page := range pages {
		reader.get(page).showsOnlyMasks()
	}

	// As retention does with the versions of an endpoint whose messages are still pending elsewhere.
	f.exec(`SELECT hookline.snapshot_endpoints(ARRAY(SELECT id FROM hookline.endpoints), (SELECT max(position) FROM hookline.events))`)
	assert.Equal(t, api.Mask, list[api.Delivery](reader, path+"/deliveries")[0].Attempts[0].ResponseBody)
}

func TestChangingTheSchemeMakesANewSecretThatIsShownOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	e, path := f.createEndpoint(nowhere, "")
	rotated := decode[api.RotatedSecret](f.post(path+"/secret/rotate", ""), http.StatusOK)
	known := []string{e.Secret, rotated.Secret}
	for _, secret := range known {
		f.patch(path, `{"signature":"ed25519","secret":"`+secret+`"}`).invalid("secret")
	}
	for _, scheme := range []string{`"ed25519"`, `null`, `"ed25519","secret":"********"`, `"hmac"`} {
		changed := f.patched(path, `{"signature":`+scheme+`}`)
		require.NotEmpty(t, changed.Secret)
		assert.NotContains(t, known, changed.Secret)
		known = append(known, changed.Secret)
		assert.Equal(t, engine.Details{URL: nowhere, Secret: engine.Secret(changed.Secret)}, f.stored(e).Details, "no old one overlaps")
		assert.Empty(t, f.patched(path, `{"signature":`+scheme+`}`).Secret)
		assert.Equal(t, engine.Secret(changed.Secret), f.stored(e).Secret)
	}
	f.patched(path, `{"signature":"ed25519","secret":"a key of the caller's own"}`)
	assert.Equal(t, engine.Secret("a key of the caller's own"), f.stored(e).Secret)
}

func TestRotatingALegacySignatureTakesAChosenOverlap(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	e, path := f.createEndpoint(nowhere, `,"legacy_signature":{"header":"X-Sig"}`)
	for _, body := range []string{``, `{"overlap":null}`, `{"secret":"sixteen characters"}`} {
		assert.Contains(t, f.post(path+"/secret/rotate", body).invalid("overlap").Detail, "X-Sig holds one signature")
	}
	assert.Equal(t, engine.Secret(e.Secret), f.stored(e).Secret)
	f.post(path+"/secret/rotate", `{"overlap":"0s","secret":"****************"}`).invalid("secret")
	f.post(path+"/secret/rotate", `{"overlap":"0s"}`).is(http.StatusOK)
	f.post(path+"/secret/rotate", `{"overlap":"1h"}`).is(http.StatusOK)
}

func TestAStoredEndpointWithSvixsHeaderCanStillBeEdited(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const svix = `"legacy_signature":{"header":"svix-signature"}`
	f.post(acme+"/endpoints", `{"url":"`+nowhere+`",`+svix+`}`).invalid("legacy_signature.header")
	_, path := f.createEndpoint(nowhere, `,"legacy_signature":{"header":"X-Sig"}`)
	f.patch(path, `{`+svix+`}`).invalid("legacy_signature.header")

	f.exec(`UPDATE hookline.endpoints SET settings = settings || $1::jsonb`, `{`+svix+`}`)
	assert.Equal(t, "svix-signature", f.patched(path, f.get(path).body).LegacySignature.Header)
	f.post(path+"/secret/rotate", `{"overlap":"0s"}`).is(http.StatusOK)
	assert.Nil(t, f.patched(path, `{"legacy_signature":null}`).LegacySignature)
}

func TestOnlyTheAdminEnablesWhatTheAdminDisabled(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	customer := f.holding("manage")
	staysDisabled := func(path string) {
		t.Helper()
		customer.patched(path, `{"status":"disabled","name":"still theirs to edit","disabled_by":"token"}`)
		for _, r := range []*response{
			customer.patch(path, `{"status":"active"}`), customer.patch(path, `{"status":"paused"}`), customer.patch(path, `{"status":null}`),
			customer.post(path+"/replays", `{"select":"all","resume":true}`),
		} {
			r.refused(http.StatusForbidden, api.CodeForbidden, "")
		}
		assert.Equal(t, new(api.ByAdmin), decode[api.Endpoint](customer.get(path), http.StatusOK).DisabledBy)
		assert.Nil(t, f.patched(path, `{"status":"active"}`).DisabledBy)
	}
	_, path := f.createEndpoint(nowhere, `,"status":"disabled"`)
	staysDisabled(path)
	f.patched(path, `{"status":"disabled"}`)
	staysDisabled(path)

	assert.Equal(t, new(api.ByToken), customer.patched(path, `{"status":"disabled"}`).DisabledBy)
	f.patched(path, f.get(path).body) // which says nothing about the status
	customer.patched(path, `{"status":"active"}`)
	customer.patched(path, `{"status":"disabled"}`)
	f.patched(path, `{"status":"disabled"}`)
	staysDisabled(path)

	customer.patched(path, `{"status":"disabled"}`)
	f.exec(`UPDATE hookline.endpoints SET settings = settings - 'disabled_by'`) // as it was stored before
	staysDisabled(path)
}
