package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func readAt(endpoint blackbox.Endpoint, at time.Time) *blackbox.Reply {
	return endpoint.Get("?at=" + url.QueryEscape(at.Format(time.RFC3339Nano)))
}

func fieldOfEach(items []gjson.Result, path string) (values []string) {
	for _, item := range items {
		values = append(values, item.Get(path).String())
	}
	return values
}

func TestHistoryTellsAnEndpointsLifeWithoutItsSecrets(t *testing.T) {
	tenant, receiver := setUp(t, blackbox.Text(500, "sorry"), ok)
	endpoint := tenant.Endpoint(receiver, retries("10ms"), J{
		"url":     strings.Replace(receiver.URL, "//", "//user:hidden-password@", 1),
		"headers": J{"X-Key": "hidden-value"}, "breaker": J{"failures": 1, "cooldown": "100ms"},
	})
	id := publishOne(tenant)
	delivery := endpoint.WaitDeliveries("succeeded")[0]
	endpoint.Update(J{"status": "paused", "headers": J{"X-Key": "hidden-other"}})
	replayID := replay(t, endpoint, J{"select": "all"}).Str("id")
	endpoint.Delete("/replays/" + replayID).Expect(http.StatusOK)
	rotated := endpoint.Post("/secret/rotate", J{}).Expect(http.StatusOK).Str("secret")
	endpoint.Update(J{"status": "disabled"})
	endpoint.Delete("").Expect(http.StatusNoContent)

	events := endpoint.List("/history")
	require.Equal(t, []string{
		"endpoint.created", "attempt.finished", "breaker.opened", "attempt.finished", "breaker.closed", "endpoint.updated",
		"replay.requested", "replay.cancelled", "endpoint.updated", "endpoint.disabled", "endpoint.deleted",
	}, fieldOfEach(events, "type"))
	require.IsIncreasing(t, fieldOfEach(events, "id"))
	for index, want := range map[int]map[string]string{
		0: {"settings.status": "active", "settings.headers.X-Key": "********", "changed": ""},
		1: {
			"delivery_id": delivery.ID, "message_id": id, "message_type": "order.paid", "result": "pending",
			"attempt.number": "1", "attempt.status_code": "500", "attempt.response_body": "sorry",
		},
		2: {"failures": "1"},
		3: {"result": "succeeded", "attempt.number": "2", "next_attempt_at": ""},
		5: {"changed": `["headers","status"]`, "settings.status": "paused"},
		6: {"replay_id": replayID, "select": "all"},
		7: {"replay_id": replayID},
		8: {"changed": `["secret"]`},
		9: {"settings.disabled_reason": "manual"},
	} {
		for path, value := range want {
			require.Equal(t, value, events[index].Get("data."+path).String(), "%s of %s", path, events[index].Raw)
		}
	}
	for _, secret := range []string{"hidden", receiver.Secret, rotated} {
		require.NotContains(t, string(endpoint.Get("/history").Body), secret)
	}

	newest := endpoint.Get("/history?limit=1").Expect(http.StatusOK)
	require.Equal(t, "endpoint.deleted", newest.Str("data.0.type"))
	require.Equal(t, "endpoint.disabled", endpoint.Get("/history?limit=1&cursor="+newest.Str("next_cursor")).Str("data.0.type"))
	blackbox.Shared(t).Tenant(t).EndpointWithID(endpoint.ID).Get("/history").Expect(http.StatusNotFound)
}

func TestAnEndpointIsShownAsItWas(t *testing.T) {
	tenant, receiver := setUp(t, broken)
	endpoint := tenant.Endpoint(receiver, retries("1h"), J{"name": "first", "breaker": J{"failures": 1, "cooldown": "1h"}})
	publishOne(tenant)
	endpoint.WaitField("health.breaker", "open")
	endpoint.Update(J{"name": "second", "status": "paused"})
	endpoint.Update(active)
	endpoint.Delete("").Expect(http.StatusNoContent)

	var moments []time.Time
	for _, event := range endpoint.List("/history") {
		moments = append(moments, event.Get("occurred_at").Time())
	}
	require.Len(t, moments, 7) // the resume is followed by breaker.closed
	created, opened, wasPaused, resumed, deleted := moments[0], moments[2], moments[3], moments[4], moments[6]
	for at, want := range map[time.Time]string{
		created:                          "first active closed",
		opened:                           "first active open",
		wasPaused.Add(-time.Microsecond): "first active open",
		wasPaused:                        "second paused open",
		resumed:                          "second active closed",
	} {
		past := readAt(endpoint, at).Expect(http.StatusOK)
		require.Equal(t, want, past.Str("name")+" "+past.Str("status")+" "+past.Str("health.breaker"))
		require.False(t, past.Get("health.pending").Exists() || past.Get("secret").Exists(), "%s", past.Body)
	}
	readAt(endpoint, created.Add(-time.Microsecond)).Expect(http.StatusNotFound)
	readAt(endpoint, deleted).Expect(http.StatusNotFound)
	require.Contains(t, readAt(endpoint, created.Add(-721*time.Hour)).Expect(http.StatusUnprocessableEntity).Str("detail"), "retention")
	require.Equal(t, "at", endpoint.Get("?at=yesterday").Expect(http.StatusUnprocessableEntity).Str("field"))
	readAt(blackbox.Shared(t).Tenant(t).EndpointWithID(endpoint.ID), created).Expect(http.StatusNotFound)
}
