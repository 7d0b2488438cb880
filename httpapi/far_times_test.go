package httpapi

import (
	"encoding/asn1"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/testkit/certs"
)

func TestAPeriodMayReachBeyondTheYearsThatUTCCanWrite(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_, path := f.createEndpoint(nowhere, `,"status":"paused"`)
	const always = `"since":"0000-01-01T00:00:00+01:00","until":"9999-12-31T23:59:59-05:00"`

	replay := decode[api.Replay](f.post(path+"/replays", `{"select":"all",`+always+`}`), http.StatusAccepted)
	assert.Equal(t, new(time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)), replay.Until)
	f.post(path+"/deliveries/cancel", `{`+always+`}`).is(http.StatusAccepted)
	f.post(acme+"/replays", `{"select":"all",`+always+`}`).is(http.StatusAccepted)
	for _, under := range []string{path, acme} {
		count := f.post(under+"/replays", `{"select":"all","dry_run":true,"as_of":"9999-12-31T23:59:59-05:00"}`)
		assert.Contains(t, count.is(http.StatusOK).body, `"as_of":"9999-12-31T23:59:59Z"`)
	}
	f.get(path + "/history").is(http.StatusOK)
}

func TestACertificateMustExpireInAYearThatUTCCanWrite(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var certificate struct {
		Signed struct {
			Version, Serial, Algorithm, Issuer asn1.RawValue
			Validity                           struct{ From, Until time.Time }
			Subject, Key                       asn1.RawValue
		}
		Algorithm, Signature asn1.RawValue
	}
	_, err := asn1.Unmarshal(certs.Issue(t, nil, "authority", certs.Year).Raw, &certificate)
	require.NoError(t, err)
	create := func(until time.Time) *response {
		certificate.Signed.Validity.Until = until // crypto/x509 would write it in UTC
		der, err := asn1.Marshal(certificate)
		require.NoError(t, err)
		return f.post(acme+"/endpoints", fmt.Sprintf(`{"url":%q,"tls":{"ca":%q}}`, nowhere, certs.Block("CERTIFICATE", der)))
	}
	create(time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)).is(http.StatusCreated)
	create(time.Date(9999, 12, 31, 23, 59, 59, 0, time.FixedZone("", -3600))).invalid("tls.ca")
	create(time.Time{}).invalid("tls.ca")
}
