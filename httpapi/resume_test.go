package httpapi

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/convert"
)

func TestAResumeThatClosesTheBreakerSaysSo(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	failing := newReceiver(t, func(w http.ResponseWriter, _ *http.Request, _ []byte) { w.WriteHeader(http.StatusInternalServerError) })
	_, path := f.createEndpoint(failing, `,"retry":{"schedule":[]},"breaker":{"failures":1,"cooldown":"1h"}`)
	for before, resume := range []func(){
		func() { f.patch(path, `{"status":"active"}`).is(http.StatusOK) },
		func() {
			f.post(path+"/replays", `{"select":"all","event_types":["none"],"resume":true}`).is(http.StatusAccepted)
		},
	} {
		f.publish(`{"type":"a","data":1}`)
		f.await("an open breaker", func() bool {
			return decode[api.Endpoint](f.get(path), http.StatusOK).Health.Breaker == api.BreakerOpen
		})
		resume()
		resume() // which finds it closed
		require.Len(t, list[api.Message](f, "/v1/tenants/_system/messages?type=breaker.closed"), before+1)
	}
	require.Contains(t, convert.Each(list[api.Event](f, path+"/history"), func(e api.Event) api.EventKind { return e.Type }),
		api.EventBreakerClosed)
}
