package client

import "github.com/hookline/hookline/api"

// DeliverySearch narrows the deliveries of many endpoints. Its zero value takes all.
type DeliverySearch struct {
	DeliveryFilter
	Type api.TypePattern
}

func (s DeliverySearch) params() params {
	p := s.DeliveryFilter.params()
	p["type"] = string(s.Type)
	return p
}

// ListTenantDeliveries lists a tenant's deliveries, in the order of their messages.
func (c *Client) ListTenantDeliveries(tenant api.Tenant, search DeliverySearch) List[api.Delivery] {
	return newList[api.Delivery](c, search.params(), tenantPath+"/deliveries", tenant)
}

// ListAllDeliveries lists the deliveries of all tenants.
func (c *Client) ListAllDeliveries(search DeliverySearch) List[api.Delivery] {
	return newList[api.Delivery](c, search.params(), "/v1/deliveries")
}
