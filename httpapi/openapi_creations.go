package httpapi

import "github.com/hookline/hookline/api"

// These require what only a creation has, so that a generated client need not ask whether it is there.
type (
	newEndpoint struct {
		api.EndpointFields
		URL string `json:"url" example:"https://example.com/webhooks" doc:"Userinfo becomes Basic authentication."`
	}
	createdEndpoint struct {
		api.Endpoint
		Secret string `json:"secret" doc:"Signs the endpoint's webhooks. Keep it."`
	}
	createdKey struct {
		api.Key
		Token string `json:"token" doc:"The bearer token. It is not shown again."`
	}
	createdToken struct {
		api.Token
		Bearer string `json:"token"`
	}
)
