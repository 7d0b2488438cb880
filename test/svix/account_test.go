package svix

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

const (
	accountToken = "testsk_marker-of-the-token.eu"
	// accountSecret is every endpoint's, unless a test gives another.
	accountSecret = "whsec_bWFya2VyLW9mLXRoZS1zZWNyZXQtMDAx"
	apps          = "/api/v1/app"
	eventTypes    = "/api/v1/event-type"
)

type record = blackbox.J

// account stands in for a Svix server that is only read. It fails the test for a reply that Svix's schemas do not allow.
type account struct {
	t   testing.TB
	URL string
	// pageLength is the most that it puts on a page.
	pageLength int

	mu sync.Mutex
	// records are by their paths, and lists have the names below each list's path.
	records map[string]record
	lists   map[string][]string
	// intercept, unless nil, may answer in its place.
	intercept func(http.ResponseWriter, *http.Request) bool
	serial    int
}

func newAccount(t testing.TB) *account {
	t.Helper()
	a := &account{t: t, pageLength: 2, records: map[string]record{}, lists: map[string][]string{apps: nil, eventTypes: nil}}
	document := svixDocument(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, http.MethodGet, r.Method)
		a.mu.Lock()
		intercept := a.intercept
		a.mu.Unlock()
		if intercept != nil && intercept(w, r) {
			return
		}
		status, body := a.answer(r)
		if document.find(r.Method, r.URL.Path) != nil {
			assert.NoError(t, document.checkReply(r.Method, r.URL.Path, status, body), r.URL.Path)
		} else if status == http.StatusNotFound { // a route of the hosted service, which no test has filled
			body = nil
		}
		w.WriteHeader(status)
		_, _ = w.Write(body)
	}))
	t.Cleanup(server.Close)
	a.URL = server.URL
	return a
}

func (a *account) answer(r *http.Request) (status int, body []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	status, reply := http.StatusOK, a.records[r.URL.Path]
	names, isList := a.lists[r.URL.Path]
	switch {
	case r.Header.Get("Authorization") != "Bearer "+accountToken:
		status, reply = http.StatusUnauthorized, record{"code": "authentication_failed", "detail": "not " + r.Header.Get("Authorization")}
	case isList:
		reply = a.page(r, names)
	case reply == nil:
		status, reply = http.StatusNotFound, record{"code": "not_found", "detail": "Entity not found"}
	}
	body, _ = json.Marshal(reply)
	return status, body
}

func (a *account) page(r *http.Request, names []string) record {
	query := r.URL.Query()
	limit, _ := strconv.Atoi(query.Get("limit"))
	assert.LessOrEqual(a.t, limit, 250)
	data, page := []record{}, record{"iterator": nil, "done": true}
	for _, name := range names[slices.Index(names, query.Get("iterator"))+1:] {
		item := maps.Clone(a.records[r.URL.Path+"/"+name])
		if item == nil || (item["archived"] == true && query.Get("include_archived") != "true") {
			continue
		}
		if len(data) == min(limit, a.pageLength) {
			page["done"] = false
			break
		}
		if query.Get("with_content") != "true" {
			delete(item, "schemas")
		}
		data, page["iterator"] = append(data, item), name
	}
	page["data"] = data
	return page
}

// set changes the fields of what is at a path, and makes that if need be. Nil removes a field.
func (a *account) set(path string, fields record) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.records[path] == nil {
		a.records[path] = record{}
	}
	maps.Copy(a.records[path], fields)
	maps.DeleteFunc(a.records[path], func(_ string, value any) bool { return value == nil })
	if a.records[path]["createdAt"] != nil {
		a.records[path]["updatedAt"] = time.Now()
	}
}

func (a *account) remove(path string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.records, path)
}

func (a *account) interceptWith(intercept func(http.ResponseWriter, *http.Request) bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.intercept = intercept
}

// add puts a record on a list, and returns its path.
func (a *account) add(list, name string, fields ...record) string {
	a.set(list+"/"+name, record{"createdAt": time.Now()})
	for _, more := range fields {
		a.set(list+"/"+name, more)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.lists[list] = append(a.lists[list], name)
	return list + "/" + name
}

// newID has Svix's form, and is no other test's.
func (a *account) newID(prefix string) string {
	hash := fnv.New64()
	_, _ = hash.Write([]byte(a.URL + a.t.Name()))
	a.serial++
	return fmt.Sprintf("%s_2X%016x%09d", prefix, hash.Sum64(), a.serial)
}

func (a *account) addApp(fields record) (path string) {
	id := a.newID("app")
	a.mu.Lock()
	a.lists[apps+"/"+id+"/endpoint"] = nil
	a.mu.Unlock()
	return a.add(apps, id, record{"id": id, "name": "Acme", "metadata": record{}}, fields)
}

func (a *account) addEndpoint(app string, fields record) (path string) {
	id := a.newID("ep")
	path = a.add(app+"/endpoint", id, record{"id": id, "url": "http://127.0.0.1:1/hook", "description": "", "metadata": record{}, "version": 1}, fields)
	a.set(path+"/secret", record{"key": accountSecret})
	a.set(path+"/headers", record{"headers": record{}, "sensitive": []string{}})
	return path
}

func (a *account) addEventType(name string, fields record) (path string) {
	return a.add(eventTypes, name, record{"name": name, "description": "", "deprecated": false}, fields)
}

// importing returns the command that copies the account into a server.
func (a *account) importing(server *blackbox.Server, flags ...string) blackbox.Command {
	command := server.Command(append([]string{"import", "svix", "--from", a.URL + "/api/v1/"}, flags...)...)
	command.Env = command.Env.With(blackbox.Env{"SVIX_AUTH_TOKEN": accountToken})
	return command
}

func idIn(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }
