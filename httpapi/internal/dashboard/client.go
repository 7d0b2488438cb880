package dashboard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/hookline/hookline/api"
)

// rowsPerPage is the length of a page of any list.
const rowsPerPage = 25

// call makes a request of the API as the visitor. A refusal is an *api.Problem.
func call[T any](v *visit, method, path string, body any) (*T, error) {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, fmt.Errorf("encode %s %s: %w", method, path, err)
		}
	}
	request, err := http.NewRequestWithContext(v.asVisitor, method, "/v1"+path, &content)
	if err != nil {
		return nil, err
	}
	request.RemoteAddr = v.r.RemoteAddr
	reply := &recording{header: http.Header{}}
	v.API.ServeHTTP(reply, request)

	if status := cmp.Or(reply.status, http.StatusOK); status >= http.StatusMultipleChoices {
		problem := &api.Problem{Status: status}
		if err := json.Unmarshal(reply.Bytes(), problem); err != nil {
			return nil, fmt.Errorf("%s %s answered %d: %w", method, path, status, err)
		}
		return nil, problem
	}
	result := new(T)
	if reply.Len() > 0 {
		if err := json.Unmarshal(reply.Bytes(), result); err != nil {
			return nil, fmt.Errorf("decode the reply to %s %s: %w", method, path, err)
		}
	}
	return result, nil
}

func get[T any](v *visit, path string, query url.Values) (*T, error) {
	return call[T](v, http.MethodGet, withQuery(path, query), nil)
}

// send is call for requests whose reply does not matter.
func send(v *visit, method, path string, body any) error {
	_, err := call[struct{}](v, method, path, body)
	return err
}

// withQuery leaves out empty values.
func withQuery(path string, query url.Values) string {
	given := url.Values{}
	for name := range query {
		if value := query.Get(name); value != "" {
			given.Set(name, value)
		}
	}
	if len(given) == 0 {
		return path
	}
	return path + "?" + given.Encode()
}

// listing is one page of a list, with links to the first and the next where there are such.
type listing[T any] struct {
	Rows        []T
	First, Next string
}

// list fetches the page that the visit's cursor names.
func list[T any](v *visit, path string, filters url.Values) (page listing[T], err error) {
	query := url.Values{"limit": {strconv.Itoa(rowsPerPage)}, "cursor": {v.input("cursor")}}
	for name, values := range filters {
		query[name] = values
	}
	part, err := get[api.List[T]](v, path, query)
	if err != nil {
		return page, err
	}
	page.Rows = part.Data
	if v.input("cursor") != "" {
		page.First = v.linkWith("cursor", "")
	}
	if part.NextCursor != nil {
		page.Next = v.linkWith("cursor", *part.NextCursor)
	}
	return page, nil
}

// recording takes the API's reply. The API bounds its size.
type recording struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recording) Header() http.Header    { return r.header }
func (r *recording) WriteHeader(status int) { r.status = status }

func refusal(status int, detail string) *api.Problem {
	return &api.Problem{Status: status, Detail: detail}
}

// statusOf returns the status of a refusal, and zero for anything else.
func statusOf(err error) int {
	if problem, refused := errors.AsType[*api.Problem](err); refused {
		return problem.Status
	}
	return 0
}

// fieldErrors holds what is wrong with a form, by the names of its fields. What concerns no one field is under "".
type fieldErrors map[string]string

// blame puts a refusal of a form's content beside the field that it names. It returns any other error.
func (f fieldErrors) blame(err error, fields ...string) error {
	problem, refused := errors.AsType[*api.Problem](err)
	if !refused || (problem.Status != http.StatusUnprocessableEntity && problem.Status != http.StatusConflict) {
		return err
	}
	for _, field := range fields {
		part, within := strings.CutPrefix(problem.Field, field)
		if !within || (part != "" && part[0] != '.' && part[0] != '[') {
			continue
		}
		remedy := strings.TrimPrefix(problem.Detail, problem.Field+": ")
		f[field] = sentence(strings.ReplaceAll(remedy, "null for", "an empty field for"))
		part = strings.Trim(part, `.[]"`)
		if index, err := strconv.Atoi(part); err == nil {
			part = "Item " + strconv.Itoa(index+1)
		}
		if part != "" {
			f[field] = part + ": " + f[field]
		}
		return nil
	}
	f[""] = sentence(problem.Detail)
	return nil
}

// status returns the status of the page that shows the form.
func (f fieldErrors) status() int {
	if len(f) > 0 {
		return http.StatusUnprocessableEntity
	}
	return http.StatusOK
}
