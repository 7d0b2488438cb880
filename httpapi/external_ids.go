package httpapi

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

func (r *route) namesEndpoint() bool { return strings.HasPrefix(r.path, endpointPath) }

// resolveEndpoint replaces an external id in the path with the endpoint's own, so that handlers see only those.
func (c *call) resolveEndpoint() error {
	ctx, cancel := context.WithTimeout(c.request.Context(), defaultTimeout)
	defer cancel()
	id, err := c.EndpointID(ctx, c.request.PathValue("id"))
	if err == nil {
		c.request.SetPathValue("id", id.String())
	}
	return err
}

// endpointIDs resolves the names in a job's selector. An empty list stays one.
func (c *call) endpointIDs(ctx context.Context, names []api.EndpointName) (ids []engine.EndpointID, err error) {
	if ids = convert.Each(names, func(api.EndpointName) engine.EndpointID { return noEndpoint }); len(ids) > service.MaxSelected {
		return ids, nil // to be refused for their number, without a lookup
	}
	for i, name := range names {
		if ids[i], err = c.EndpointID(ctx, string(name)); errors.Is(err, service.ErrNoEndpoint) {
			return nil, input.Invalid(fmt.Sprintf("endpoints.ids[%d]", i), "give an endpoint's id or, in a tenant's job, its external_id")
		} else if err != nil {
			return nil, err
		}
	}
	return ids, nil
}

func documentExternalID(_ *huma.OpenAPI, operation *huma.Operation) {
	for _, parameter := range operation.Parameters {
		if parameter.In == "path" && parameter.Name == "id" && routeOf(operation).namesEndpoint() {
			parameter.Description = "The endpoint's id, or its external_id, percent-encoded."
		}
	}
}
