package httpapi

import (
	"net"
	"net/http"
	"strings"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/internal/service"
)

// call is the service's Call for a request, with what its handler needs of HTTP.
type call struct {
	service.Call
	request   *http.Request
	publicURL string
	traceURL  string
	// body is valid until the handler returns.
	body []byte
}

// baseURL returns the start of links to this server, which is empty for a call in process without a PublicURL.
func (c *call) baseURL() string {
	local, connected := c.request.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	switch {
	case c.publicURL != "" || !connected:
		return c.publicURL
	case c.request.TLS != nil:
		return "https://" + local.String()
	default:
		return "http://" + local.String()
	}
}

// callKey takes the *call through huma.
type callKey struct{}

// identify returns whose the request's key is or, without one, its session.
func (a *restAPI) identify(r *http.Request) (service.Caller, error) {
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return a.Service.Identify(r.Context(), strings.TrimSpace(key))
	}
	if visitor, signedIn := r.Context().Value(visitorKey{}).(service.Caller); signedIn {
		return visitor, nil
	}
	return service.Caller{}, service.ErrNoKey
}

// admit starts the call of a request. That of a public route may do nothing.
func (a *restAPI) admit(request *http.Request, r *route) (service.Call, error) {
	if r.public {
		return service.Call{}, nil
	}
	caller, err := a.identify(request)
	if err != nil {
		return service.Call{}, err
	}
	return a.Service.Admit(caller, r.action, engine.Tenant(request.PathValue("tenant")))
}

// parseIfMatch takes a tag also without its quotes, and after a proxy that compresses has marked it as weak.
func parseIfMatch(header string) (revisions []catalog.Revision) {
	if header == "" || header == "*" {
		return nil
	}
	for tag := range strings.SplitSeq(header, ",") {
		revisions = append(revisions, catalog.Revision(strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`)))
	}
	return revisions
}

// taggedReply is a reply with a record that If-Match can name.
type taggedReply[T any] struct {
	ETag string `header:"ETag" doc:"Names the present settings, for If-Match."`
	Body T
}

func tagged[T any](body T, revision catalog.Revision) *taggedReply[T] {
	return &taggedReply[T]{`"` + string(revision) + `"`, body}
}
