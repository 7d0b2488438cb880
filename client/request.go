package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
)

const keyHeader = "Idempotency-Key"

// asInData lets pass what a message's data may hold.
var asInData = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// request is one call, which may take several tries.
type request struct {
	method, path string
	query        url.Values
	header       http.Header
	body         []byte

	repeat      repetition
	conditional bool
	// anonymous leaves out the client's key.
	anonymous bool
	record    *Reply
	download  *download
	// problem keeps it from being sent.
	problem *api.Problem
}

// newRequest puts the parts, escaped, in the places of the pattern's {names}.
func newRequest(method, pattern string, parts ...any) *request {
	r := &request{method: method, header: http.Header{}}
	if method == http.MethodGet {
		r.repeat = harmless
	}
	segments := strings.Split(pattern, "/")
	for i, segment := range segments {
		if !strings.HasPrefix(segment, "{") {
			continue
		}
		part := fmt.Sprint(parts[0])
		if strings.Trim(part, ".") == "" { // on its way the path could become another's, such as the tenant's own
			r.refuse(strings.Trim(segment, "{}"), "it is empty, or only dots")
		}
		segments[i], parts = url.PathEscape(part), parts[1:]
	}
	r.path = strings.Join(segments, "/")
	return r
}

// refuse notes the first fault that shows without asking the server, in the form that the server would give it.
func (r *request) refuse(field, remedy string) {
	if r.problem == nil {
		const status = http.StatusUnprocessableEntity
		r.problem = &api.Problem{Title: http.StatusText(status), Status: status, Code: api.CodeInvalidField, Field: field, Detail: field + ": " + remedy}
	}
}

func (r *request) repeated(how repetition) *request {
	r.repeat = how
	return r
}

func (r *request) takingIfMatch() *request {
	r.conditional = true
	return r
}

func (r *request) withQuery(query url.Values) *request {
	r.query = query
	return r
}

func (r *request) withBody(value any) *request {
	r.body = r.encode(value)
	return r
}

func (r *request) encode(value any) []byte {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		r.refuse("body", err.Error())
	}
	return text
}

// dataMark stands for data while the rest is encoded.
var dataMark = []byte("0")

// encodeAround puts data itself where the envelope has dataMark, because an encoder would rewrite it.
func (r *request) encodeAround(envelope any, field string, data []byte) []byte {
	if !jsontext.Value(data).IsValid(asInData) {
		r.refuse(field, "give one JSON value, such as {}")
	}
	return bytes.Replace(r.encode(envelope), []byte(`"data":0`), append([]byte(`"data":`), data...), 1) // inside a string the quotes would be escaped
}

// call makes a request and decodes its reply.
func call[T any](ctx context.Context, c *Client, r *request, options []CallOption) (*T, error) {
	body, err := c.send(ctx, r, options)
	if err != nil {
		return nil, err
	}
	value := new(T)
	if err := json.Unmarshal(body, value, asInData); err != nil {
		return nil, c.foreignReply()
	}
	return value, nil
}

// do makes a request whose reply has no body.
func (c *Client) do(ctx context.Context, r *request, options []CallOption) error {
	body, err := c.send(ctx, r, options)
	if err == nil && len(body) > 0 {
		return c.foreignReply()
	}
	return err
}

func (c *Client) foreignReply() error {
	return fmt.Errorf("the reply is not Hookline's: check %s", c.urlName)
}

// exchange makes one try. A status other than 2xx is an *api.Problem.
func (c *Client) exchange(ctx context.Context, r *request) (reply Reply, err error) {
	outgoing, err := http.NewRequestWithContext(ctx, r.method, c.base+r.path, bytes.NewReader(r.body))
	if err != nil {
		return reply, err
	}
	outgoing.URL.RawQuery, outgoing.Header = r.query.Encode(), r.header.Clone()
	web := c.web
	if r.download != nil {
		web.Timeout = 0
	}
	response, err := web.Do(outgoing)
	if err != nil {
		return reply, fmt.Errorf("no answer from Hookline (is it running, and is %s right?): %w", c.urlName, errors.Unwrap(err)) // without the URL and its query
	}
	defer response.Body.Close()
	c.awaited.Store(true)
	reply = Reply{Status: response.StatusCode, Header: response.Header}
	if r.download != nil && reply.Status == http.StatusOK {
		r.repeat = pointless // a second try would write the beginning again
		return reply, c.receive(r.download, response)
	}
	if reply.Body, err = io.ReadAll(response.Body); err != nil {
		return reply, fmt.Errorf("the reply broke off: %w", err)
	}
	if reply.Status/100 == 2 {
		return reply, nil
	}
	problem := &api.Problem{}
	if json.Unmarshal(reply.Body, problem, asInData) != nil || problem.Code == "" {
		problem = &api.Problem{Title: http.StatusText(reply.Status), Detail: "the answer is " + response.Status + ", and not from Hookline: check " + c.urlName}
	}
	problem.Status = reply.Status
	return reply, problem
}
