package svix

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

// call is the service's Call for a request, with what its handler needs of HTTP.
type call struct {
	service.Call
	host    Host
	request *http.Request
	query   url.Values
	// body is valid until the handler returns.
	body []byte
}

// flag reads a parameter that is true or false.
func (c *call) flag(name string, otherwise bool) (bool, error) {
	text := c.query.Get(name)
	if text == "" {
		return otherwise, nil
	}
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, input.Invalid(name, "use true or false")
	}
	return value, nil
}

// time returns zero for an absent parameter.
func (c *call) time(name string) (time.Time, error) {
	text := c.query.Get(name)
	if text == "" {
		return time.Time{}, nil
	}
	if space := strings.LastIndexByte(text, ' '); space > len(time.DateOnly) { // a zone's "+" that was not escaped
		text = text[:space] + "+" + text[space+1:]
	}
	return input.Time(name, text)
}

// endpointID returns the id that the path's endpoint stands for.
func (c *call) endpointID(ctx context.Context) (engine.EndpointID, error) {
	return c.EndpointID(ctx, c.request.PathValue("endpoint"))
}

// shownID is the id by which Svix's users know an endpoint.
func shownID(e *engine.Endpoint) string {
	if e.FormerID != "" {
		return e.FormerID
	}
	return e.ID.String()
}
