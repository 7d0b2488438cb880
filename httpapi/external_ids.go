package httpapi

import (
	"context"
	"strings"

	"github.com/danielgtaylor/huma/v2"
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

func documentExternalID(_ *huma.OpenAPI, operation *huma.Operation) {
	for _, parameter := range operation.Parameters {
		if parameter.In == "path" && parameter.Name == "id" && routeOf(operation).namesEndpoint() {
			parameter.Description = "The endpoint's id, or its external_id, percent-encoded."
		}
	}
}
