package client

import (
	"time"

	"github.com/hookline/hookline/api"
)

// DeliverySearch narrows the deliveries of many endpoints. Its zero value takes all.
type DeliverySearch struct {
	Status api.DeliveryStatus
	Type   api.TypePattern
	// Since, which is inclusive, and Until bound the time at which the message was accepted.
	Since, Until time.Time
}

func (s DeliverySearch) params() params {
	return params{"status": string(s.Status), "type": string(s.Type), "since": timeParam(s.Since), "until": timeParam(s.Until)}
}

// ListTenantDeliveries lists a tenant's deliveries, in the order of their messages.
func (c *Client) ListTenantDeliveries(tenant api.Tenant, search DeliverySearch) List[api.Delivery] {
	return newList[api.Delivery](c, search.params(), tenantPath+"/deliveries", tenant)
}

// ListAllDeliveries lists the deliveries of all tenants.
func (c *Client) ListAllDeliveries(search DeliverySearch) List[api.Delivery] {
	return newList[api.Delivery](c, search.params(), "/v1/deliveries")
}
