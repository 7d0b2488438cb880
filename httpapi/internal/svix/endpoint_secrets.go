package svix

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/fromsvix"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

const (
	day = 24 * time.Hour
	// week bounds both a rotation's overlap and a portal token's life.
	week = 7 * day
)

// routeEndpointSecrets adds the routes of an endpoint's signing secret, and of its headers, whose values are secret too.
func (d *dialect) routeEndpointSecrets() {
	const headers, secret = endpointPath + "/headers", endpointPath + "/secret"
	d.handle(route{method: http.MethodGet, path: headers, action: service.Read}, getHeaders)
	for method, whole := range map[string]bool{http.MethodPut: true, http.MethodPatch: false} {
		handleBody(d, route{method: method, path: headers, action: service.Manage}, func(ctx context.Context, c *call, in *headersIn) (reply, error) {
			_, err := c.editEndpoint(ctx, in.edit(whole))
			return noContent, err
		})
	}
	d.handle(route{method: http.MethodGet, path: secret, action: service.Reveal}, getSecret)
	handleBody(d, route{
		method: http.MethodPost, path: secret + "/rotate", action: service.Manage, repeatable: true, fields: map[string]string{"secret": "key"},
	}, rotateSecret)
}

type headersIn struct {
	// Headers has nil for one that is to be removed.
	Headers       map[string]*string `json:"headers"`
	DeleteHeaders []string           `json:"deleteHeaders"`
	rest
}

func (in *headersIn) edit(whole bool) service.EndpointEdit {
	return func(fields *api.EndpointFields) (named service.Named, _ error) {
		if in.Headers == nil && (whole || in.DeleteHeaders == nil) {
			return named, input.Invalid("headers", "it is required: give an object of names and values")
		}
		if whole {
			fields.Headers = nil
		}
		deleted := map[string]*string{}
		for _, name := range in.DeleteHeaders {
			deleted[name] = nil
		}
		fields.Headers = service.MergeHeaders(service.MergeHeaders(fields.Headers, deleted), in.Headers)
		return named, nil
	}
}

type headersOut struct {
	// Headers stays empty, as it would hold values.
	Headers   struct{} `json:"headers"`
	Sensitive []string `json:"sensitive"`
}

func getHeaders(ctx context.Context, c *call) (reply, error) {
	e, err := c.endpoint(ctx)
	if err != nil {
		return reply{}, err
	}
	return ok(headersOut{Sensitive: slices.Sorted(maps.Keys(e.Headers))}), nil
}

type secretOut struct {
	Key string `json:"key"`
}

func getSecret(ctx context.Context, c *call) (reply, error) {
	id, err := c.endpointID(ctx)
	if err != nil {
		return reply{}, err
	}
	revealed, err := c.RevealSecret(ctx, id)
	if err != nil {
		return reply{}, err
	}
	return ok(secretOut{cmp.Or(revealed.PublicKey, engine.Secret(revealed.Secret).Encoded())}), nil
}

type rotateIn struct {
	Key                *string `json:"key"`
	GracePeriodSeconds *int    `json:"gracePeriodSeconds"`
	rest
}

func rotateSecret(ctx context.Context, c *call, in *rotateIn) (reply, error) {
	overlap, err := seconds("gracePeriodSeconds", in.GracePeriodSeconds, 0, day)
	if err != nil {
		return reply{}, err
	}
	request := api.RotateRequest{Overlap: new(api.Duration(overlap))}
	if in.Key != nil {
		secret, _ := fromsvix.Secret(*in.Key)
		request.Secret = &secret
	}
	id, err := c.endpointID(ctx)
	if err == nil {
		_, err = c.RotateSecret(ctx, id, request)
	}
	return noContent, err
}

// seconds reads a period of up to a week.
func seconds(field string, given *int, least, otherwise time.Duration) (time.Duration, error) {
	switch first, last := int(least.Seconds()), int(week.Seconds()); {
	case given == nil:
		return otherwise, nil
	case *given < first || *given > last:
		return 0, input.Invalid(field, "use %d to %d seconds", first, last)
	default:
		return time.Duration(*given) * time.Second, nil
	}
}
