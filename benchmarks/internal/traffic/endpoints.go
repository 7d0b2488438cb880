package traffic

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/valyala/fasthttp"
)

const endpointCreators = 64

// Settings are those of a group's endpoints that a row chooses.
type Settings struct {
	// MaxInFlight is 1 unless set, and Timeout 15s.
	MaxInFlight     int
	Timeout, Filter string
	Paused          bool
	// OwnTypes subscribes each of a tenant's endpoints to a type of its own, so that they share no message of a [Flood].
	OwnTypes bool
}

// newEndpoint names the settings that shape delivery, because versions differ in their defaults.
type newEndpoint struct {
	URL         string   `json:"url"`
	Secret      string   `json:"secret"`
	Status      string   `json:"status"`
	Ordering    string   `json:"ordering"`
	MaxInFlight int      `json:"max_in_flight"`
	Timeout     string   `json:"timeout"`
	Filter      string   `json:"filter,omitempty"`
	EventTypes  []string `json:"event_types,omitempty"`
}

// Secret is the signing secret of the endpoint with that number.
func Secret(endpoint int) string {
	return "whsec_" + base64.StdEncoding.EncodeToString(endpointKey(endpoint))
}

func ownType(within int) string { return "order.kind" + strconv.Itoa(within) }

// CreateEndpoints creates a group's endpoints, and returns their ids.
func (c *Client) CreateEndpoints(ctx context.Context, g Group, url func(endpoint int) string) ([]string, error) {
	ids := make([]string, g.Endpoints())
	return ids, inParallel(ctx, endpointCreators, len(ids), func(ctx context.Context, x *exchange, i int) (err error) {
		fields := newEndpoint{
			URL: url(g.First + i), Secret: Secret(g.First + i), Status: "active", Ordering: "best_effort",
			MaxInFlight: cmp.Or(g.MaxInFlight, 1), Timeout: cmp.Or(g.Timeout, "15s"), Filter: g.Filter,
		}
		if g.Paused {
			fields.Status = "paused"
		}
		if g.OwnTypes {
			fields.EventTypes = []string{ownType(i % g.PerTenant)}
		}
		if x.body, err = json.Marshal(fields); err != nil { //nolint:gosec // The secret is made up, and meant for the server.
			return err
		}
		if err := c.call(ctx, x, fasthttp.MethodPost, g.Tenant(i/g.PerTenant), "/endpoints", fasthttp.StatusCreated); err != nil {
			return err
		}
		var created struct{ ID string }
		err = json.Unmarshal(x.response.Body(), &created)
		ids[i] = created.ID
		return err
	})
}

// LimitTenants creates a group's tenants with all limits set, each beyond what a row reaches.
func (c *Client) LimitTenants(ctx context.Context, g Group) error {
	const tenant = `{"limits": {"endpoints": 1000, "publish_rate": 100000, "rate_limit": 100000, "max_in_flight": 16,
		"event_types": ["invoice.*", "user.*.changed", "order.*"]}}`
	return inParallel(ctx, endpointCreators, g.Tenants, func(ctx context.Context, x *exchange, i int) error {
		x.body = append(x.body[:0], tenant...)
		return c.call(ctx, x, fasthttp.MethodPut, g.Tenant(i), "", fasthttp.StatusCreated)
	})
}

// Resume makes active the endpoints that CreateEndpoints made for a group.
func (c *Client) Resume(ctx context.Context, g Group, ids []string) error {
	return c.callEach(ctx, g, ids, fasthttp.MethodPatch, "", `{"status":"active"}`, fasthttp.StatusOK)
}

// Replay asks for all of its tenant's messages to be sent to each of those endpoints.
func (c *Client) Replay(ctx context.Context, g Group, ids []string) error {
	return c.callEach(ctx, g, ids, fasthttp.MethodPost, "/replays", `{"select":"all"}`, fasthttp.StatusAccepted)
}

func (c *Client) callEach(ctx context.Context, g Group, ids []string, method, route, body string, want int) error {
	return inParallel(ctx, endpointCreators, len(ids), func(ctx context.Context, x *exchange, i int) error {
		x.body = append(x.body[:0], body...)
		return c.call(ctx, x, method, g.Tenant(i/g.PerTenant), "/endpoints/"+ids[i]+route, want)
	})
}

// Pending counts the pending deliveries of the last of those endpoints.
func (c *Client) Pending(ctx context.Context, g Group, ids []string) (int, error) {
	var x exchange
	if err := c.call(ctx, &x, fasthttp.MethodGet, g.Tenant(g.Tenants-1), "/endpoints/"+ids[len(ids)-1], fasthttp.StatusOK); err != nil {
		return 0, err
	}
	var endpoint struct{ Health struct{ Pending int } }
	if err := json.Unmarshal(x.response.Body(), &endpoint); err != nil {
		return 0, fmt.Errorf("read an endpoint: %w", err)
	}
	return endpoint.Health.Pending, nil
}
