package httpapi

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/api"
)

func TestAReplayTakesTimesAsAListDoes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.publish(`{"type":"a","data":1}`)
	_, endpoint := f.createEndpoint(nowhere, `,"status":"paused"`)
	for since, want := range map[string]int64{`null`: 1, `"2020-01-01t00:00:00z"`: 1, `"2999-01-01 00:00:00+0100"`: 0} {
		answer := f.post(endpoint+"/replays", `{"select":"all","dry_run":true,"since":`+since+`}`)
		assert.Equal(t, want, decode[api.ReplayCount](answer, http.StatusOK).Matched, since)
	}
	for _, since := range []string{`"2020-01-01"`, `""`, `1577836800`} {
		assert.Contains(t, f.post(endpoint+"/replays", `{"select":"all","since":`+since+`}`).invalid("since").Detail, "RFC 3339")
	}
}

func TestALastSlashIsForgivenExceptInADelete(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	receipt := decode[api.Receipt](f.post(acme+"/messages/", `{"type":"a","data":1}`), http.StatusAccepted)
	f.as("not-the-key").get(acme + "/messages/").is(http.StatusUnauthorized)
	f.as("").get("/metrics/").is(http.StatusUnauthorized)
	f.get("/healthz/").is(http.StatusOK)
	f.get("/v1/nothing/").notFound()
	f.delete(acme + "/").notFound()
	f.get(acme + "/messages/" + receipt.ID.String() + "/").is(http.StatusOK)
}

func TestCommonSlipsAreToldTheirRemedy(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	assert.Contains(t, f.get(acme+"/messages?limit=all").invalid("limit").Detail, "1 to 250")
	refusal := f.as(`"`+adminKey+`"`).get(acme+"/messages").refused(http.StatusUnauthorized, api.CodeUnauthorized, "")
	assert.Contains(t, refusal.Detail, "quotes")
}
