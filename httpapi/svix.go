package httpapi

import (
	"context"
	"errors"
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/httpapi/internal/dashboard"
	"github.com/hookline/hookline/httpapi/internal/svix"
	"github.com/hookline/hookline/internal/service"
)

func (a *restAPI) routeSvix() {
	if a.SvixAPI {
		a.mux.Handle(svix.Root+"/", svix.New(a.Service, svixHost{a}))
	}
}

// svixHost gives the dialect the keys, budgets and wording of the API.
type svixHost struct{ api *restAPI }

func (h svixHost) Identify(r *http.Request) (service.Caller, error) { return h.api.identify(r) }

func (svixHost) Context(r *http.Request) context.Context { return producersContext(r) }

func (h svixHost) ReadBody(w http.ResponseWriter, r *http.Request, tenant engine.Tenant, carriesData bool) ([]byte, func(), error) {
	r.SetPathValue("tenant", string(tenant)) // whose share of the budget it takes
	body, err := h.api.bodies.readJSON(w, r, h.api.bodyLimit(&route{carriesData: carriesData}))
	if err != nil {
		return nil, nil, err
	}
	return body.text, body.release, nil
}

func (svixHost) Once(w http.ResponseWriter, r *http.Request, c *service.Call, body []byte, run func(http.ResponseWriter)) error {
	return serveOnce(w, r, c, body, run)
}

func (h svixHost) Problem(r *http.Request, err error) (api.Problem, http.Header) {
	if own, ok := errors.AsType[*api.Problem](err); ok {
		err = &problem{Problem: *own}
	}
	p := h.api.problemOf(r, err)
	return p.Problem, p.GetHeaders()
}

func (h svixHost) PortalURL(r *http.Request, link string) string {
	return dashboard.PortalURL((&call{request: r, publicURL: h.api.PublicURL}).baseURL(), link)
}
