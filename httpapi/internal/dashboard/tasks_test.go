package dashboard_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestABacklogIsHurriedCancelledErasedAndReadAfterItsEndpoint(t *testing.T) {
	server, tenant := setUp(t)
	receiver := blackbox.NewReceiver(t, broken)
	endpoint := tenant.Endpoint(receiver, J{"name": "Shop", "ordering": "strict", "retry": J{"schedule": []string{"10h"}}})
	message := tenant.PublishAll(blackbox.Message{Type: "a", Data: "1", OrderingKey: "k&1"}, blackbox.Message{Type: "b", Data: "1"})[0]
	endpoint.WaitDeliveries("retry", "ordering")
	v, base := signedIn(t, server, adminKey(server)), endpointPage(tenant, endpoint)

	assert.Contains(t, v.post(base+"/send-now", v.get(base+"/deliveries").form(base+"/send-now")).text(), "1 retry was made due.")
	receiver.WaitRequests(2)
	previewed := v.get(base + "/cancel?event_types=b").form(base + "/cancel")
	tenant.Publish("b", "2")
	assert.Contains(t, v.post(base+"/cancel", previewed).text(), "1 delivery was cancelled.")
	endpoint.WaitDeliveries("retry", "cancelled", "ordering")
	v.get(base + "/cancel?event_types=&message_ids=17").expect(http.StatusUnprocessableEntity)

	own := tenantPage(tenant) + "/" // the server's other tenants come and go
	erase := own + "erase"
	asked := v.crawlWithin(own, own+"messages?ordering_key=k%261")[erase]
	assert.Contains(t, v.post(erase, asked.form(erase)).text(), "1 message was erased.")
	assert.Contains(t, v.get(tenantPage(tenant)+"/messages/"+message).textAt("journeys"), "to "+receiver.URL)

	endpoint.Delete("").Expect(http.StatusNoContent)
	left := v.crawlWithin(own, base+"/deliveries")
	assert.Regexp(t, `Shop Deleted.*Cancelled`, left[base+"/deliveries"].text())
	assert.Regexp(t, `Deliveries were cancelled.*Sent now`, v.get(base+"/history?type=backlog.*").text())
}
