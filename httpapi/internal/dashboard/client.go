package dashboard

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

// asTyped sends what the visitor typed as it is, so that the API is the one to judge it.
func asTyped(fields object) client.CallOption {
	text, _ := json.Marshal(fields) // text, finite numbers, and JSON that was checked
	return client.RawBody(text)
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
	if !refused || !isAboutContent(problem) {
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

// isAboutContent counts a lock or a limit, which name their field, but no lack of access.
func isAboutContent(problem *api.Problem) bool {
	return problem.Status == http.StatusUnprocessableEntity || problem.Status == http.StatusConflict ||
		(problem.Status == http.StatusForbidden && problem.Field != "")
}

// status returns the status of the page that shows the form.
func (f fieldErrors) status() int {
	if len(f) > 0 {
		return http.StatusUnprocessableEntity
	}
	return http.StatusOK
}
