package dashboard

import (
	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/internal/convert"
)

// maxOutageEndpoints is how many an outage names, of the rowsPerPage with the largest backlog.
const maxOutageEndpoints = 5

// outage answers whoever looks for failures, or tries a replay, while all is still pending.
type outage struct {
	Endpoints []*endpoint
	CanManage bool
	// More leads to the endpoints that may be left out.
	More string
}

// awaitsRetries reports whether "Send now" would help.
func awaitsRetries(e *endpoint) bool {
	h, limit := e.Health, orZero(e.Health.LimitedBy)
	return e.Status == api.StatusActive && h.Pending > 0 && limit != api.LimitRetryAfter && limit != api.LimitSuspended &&
		(h.FailingSince != nil || h.StuckSince != nil || limit == api.LimitRetry)
}

// outageAt returns nil unless one of the endpoints awaits retries.
func outageAt(v *visit, endpoints ...*endpoint) *outage {
	o := &outage{CanManage: v.canManage()}
	for _, e := range endpoints {
		if awaitsRetries(e) && len(o.Endpoints) < maxOutageEndpoints {
			o.Endpoints = append(o.Endpoints, e)
		}
	}
	if o.Endpoints == nil {
		return nil
	}
	return o
}

// findOutage is outageAt for the tenant in the path, or else for all tenants.
func findOutage(v *visit) (*outage, error) {
	part, err := v.endpoints(client.EndpointFilter{Status: api.StatusActive, Sort: api.SortBacklog}).Page(v.asVisitor, client.Paging{Limit: rowsPerPage})
	if err != nil {
		return nil, err
	}
	o := outageAt(v, convert.Each(part.Data, func(e endpoint) *endpoint { return &e })...)
	if o != nil && (len(o.Endpoints) == maxOutageEndpoints || part.NextCursor != nil) {
		o.More = Root + v.tenantPath() + "/endpoints?sort=severity"
	}
	return o, nil
}
