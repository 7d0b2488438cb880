package blackbox

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

var httpClient = &http.Client{
	Timeout:       Timeout,
	Transport:     &http.Transport{MaxIdleConnsPerHost: 64},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// J is a JSON object.
type J = map[string]any

// Client calls the API below a path. A body that is a string, a []byte or an
// io.Reader is sent as it is, and any other as JSON.
type Client struct {
	tb      testing.TB
	base    func() string
	prefix  string
	header  http.Header
	http    *http.Client
	patient bool
}

// Under returns a client whose paths start further down.
func (c Client) Under(path string) Client {
	c.prefix += path
	return c
}

// WithHeader returns a client that also sends a header or, if value is empty, does not.
func (c Client) WithHeader(name, value string) Client {
	header := http.Header{}
	maps.Copy(header, c.header)
	header.Del(name)
	if value != "" {
		header.Set(name, value)
	}
	c.header = header
	return c
}

// WithToken returns a client with another bearer token.
func (c Client) WithToken(token string) Client {
	return c.WithHeader("Authorization", "Bearer "+token)
}

// Patient returns a client whose Do asks again after a 503, as clients are told to.
func (c Client) Patient() Client {
	c.patient = true
	return c
}

// Try makes one request. It is safe on any goroutine.
func (c Client) Try(method, path string, body any) (*Reply, error) {
	content, err := encode(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequest(method, c.base()+c.prefix+path, content) //nolint:noctx // The client has a timeout.
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	maps.Copy(request.Header, c.header)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply := &Reply{tb: c.tb, request: method + " " + c.prefix + path, Status: response.StatusCode, Header: response.Header}
	reply.Body, err = io.ReadAll(response.Body)
	return reply, err
}

func encode(body any) (io.Reader, error) {
	switch body := body.(type) {
	case nil:
		return http.NoBody, nil
	case string:
		return strings.NewReader(body), nil
	case []byte:
		return bytes.NewReader(body), nil
	case io.Reader:
		return body, nil
	default:
		data, err := json.Marshal(body)
		return bytes.NewReader(data), err
	}
}

// Do makes one request and requires an answer, of any status.
func (c Client) Do(method, path string, body any) (reply *Reply) {
	c.tb.Helper()
	poll(func() bool {
		var err error
		reply, err = c.Try(method, path, body)
		require.NoError(c.tb, err)
		return !c.patient || reply.Status != http.StatusServiceUnavailable
	})
	return reply
}

// Get is Do with GET.
func (c Client) Get(path string) *Reply { return c.Do(http.MethodGet, path, nil) }

// Post is Do with POST.
func (c Client) Post(path string, body any) *Reply { return c.Do(http.MethodPost, path, body) }

// Patch is Do with PATCH.
func (c Client) Patch(path string, body any) *Reply { return c.Do(http.MethodPatch, path, body) }

// Delete is Do with DELETE.
func (c Client) Delete(path string) *Reply { return c.Do(http.MethodDelete, path, nil) }

// List returns the items of all pages, oldest first. The path may have a query.
func (c Client) List(path string) []gjson.Result {
	c.tb.Helper()
	path, query, _ := strings.Cut(path, "?")
	first := strings.TrimSuffix(path+"?order=asc&limit=250&"+query, "&")
	var items []gjson.Result
	for next := first; ; {
		page := c.Get(next).Expect(http.StatusOK)
		items = append(items, page.Get("data").Array()...)
		cursor := page.Str("next_cursor")
		if cursor == "" {
			return items
		}
		next = first + "&cursor=" + url.QueryEscape(cursor)
	}
}

// Reply is the API's answer.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte

	tb      testing.TB
	request string
}

// Expect requires a status.
func (r *Reply) Expect(status int) *Reply {
	r.tb.Helper()
	require.Equal(r.tb, status, r.Status, "%s answered %.2000s", r.request, r.Body)
	return r
}

// Get returns the value at a gjson path, such as "health.pending" or "data.0.id".
func (r *Reply) Get(path string) gjson.Result { return gjson.GetBytes(r.Body, path) }

// Str returns the value at a path as text, or "" if it is null or absent.
func (r *Reply) Str(path string) string { return r.Get(path).String() }

// Int returns the number at a path, and requires that there is one.
func (r *Reply) Int(path string) int {
	r.tb.Helper()
	value := r.Get(path)
	require.Equal(r.tb, gjson.Number, value.Type, "%s has no number at %s: %.2000s", r.request, path, r.Body)
	return int(value.Int())
}
