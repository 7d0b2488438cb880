package dashboard_test

import (
	"cmp"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestMain(m *testing.M) { blackbox.Main(m) }

type J = blackbox.J

var (
	broken    = blackbox.Status(http.StatusInternalServerError)
	noRetries = J{"retry": J{"schedule": []string{}}, "breaker": J{"failures": 0}}
)

// setUp marks the test as parallel, and returns the shared server and a tenant of it.
func setUp(t *testing.T) (*blackbox.Server, blackbox.Tenant) {
	t.Helper()
	t.Parallel()
	server := blackbox.Shared(t)
	tenant := server.Tenant(t)
	tenant.Do(http.MethodPut, "", J{}).Expect(http.StatusCreated)
	return server, tenant
}

func adminKey(server *blackbox.Server) string { return server.Env["HOOKLINE_API_KEY"] }

func newToken(tenant blackbox.Tenant, scope string) *blackbox.Reply {
	return tenant.Post("/tokens", J{"scope": scope}).Expect(http.StatusCreated)
}

func tenantPage(tenant blackbox.Tenant) string { return "/ui/tenants/" + url.PathEscape(tenant.Name) }

func endpointPage(tenant blackbox.Tenant, endpoint blackbox.Endpoint) string {
	return tenantPage(tenant) + "/endpoints/" + endpoint.ID
}

// visitor is a client with a cookie jar and no JavaScript.
type visitor struct {
	t      *testing.T
	base   string
	client *http.Client
	header http.Header
}

func newVisitor(t *testing.T, server *blackbox.Server) *visitor {
	t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return &visitor{t, server.URL(), &http.Client{Jar: jar, Timeout: blackbox.Timeout}, http.Header{}}
}

func signedIn(t *testing.T, server *blackbox.Server, key string) *visitor {
	t.Helper()
	v := newVisitor(t, server)
	v.post("/ui/sign-in", url.Values{"key": {key}}).expect(http.StatusOK)
	return v
}

// stayPut stops the visitor from following redirects.
func (v *visitor) stayPut() *visitor {
	v.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return v
}

func (v *visitor) get(link string) *page                   { return v.do(http.MethodGet, link, nil) }
func (v *visitor) post(link string, form url.Values) *page { return v.do(http.MethodPost, link, form) }

func (v *visitor) do(method, link string, form url.Values) *page {
	v.t.Helper()
	if strings.HasPrefix(link, "/") {
		link = v.base + link
	}
	request, err := http.NewRequest(method, link, strings.NewReader(form.Encode()))
	require.NoError(v.t, err)
	request.Header = v.header.Clone()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := v.client.Do(request)
	require.NoError(v.t, err)
	defer response.Body.Close()
	source, err := io.ReadAll(response.Body)
	require.NoError(v.t, err)
	root, err := html.Parse(strings.NewReader(string(source)))
	require.NoError(v.t, err)
	return &page{v.t, response.StatusCode, response.Header, response.Request.URL, string(source), root}
}

type page struct {
	t      *testing.T
	status int
	header http.Header
	// url is where the redirects ended.
	url    *url.URL
	source string
	root   *html.Node
}

func (p *page) expect(status int) *page {
	p.t.Helper()
	require.Equal(p.t, status, p.status, "%s says: %s", p.url, p.text())
	return p
}

func (p *page) text() string { return textOf(p.root) }

// textAt returns the text of the element with an id, or "" if there is none.
func (p *page) textAt(id string) string {
	for node := range p.root.Descendants() {
		if attribute(node, "id") == id {
			return textOf(node)
		}
	}
	return ""
}

func (p *page) elements(tag string) (found []*html.Node) {
	for node := range p.root.Descendants() {
		if node.Type == html.ElementNode && node.Data == tag {
			found = append(found, node)
		}
	}
	return found
}

// related returns the address of the link with this rel, or "" if there is none.
func (p *page) related(rel string) string {
	for _, link := range p.elements("a") {
		if attribute(link, "rel") == rel {
			return attribute(link, "href")
		}
	}
	return ""
}

// form returns what a browser would send if the form with this action were submitted untouched.
func (p *page) form(action string) url.Values {
	p.t.Helper()
	values := url.Values{}
	for _, form := range p.elements("form") {
		if attribute(form, "action") != action || attribute(form, "method") != "post" {
			continue
		}
		for node := range form.Descendants() {
			switch name := attribute(node, "name"); {
			case node.Type != html.ElementNode:
			case hasAttribute(node, "disabled") || hasAttribute(node.Parent, "disabled"):
			case attribute(node, "type") == "checkbox":
				if hasAttribute(node, "checked") {
					values.Add(name, cmp.Or(attribute(node, "value"), "on"))
				}
			case node.Data == "input":
				values.Set(name, attribute(node, "value"))
			case node.Data == "textarea" && node.FirstChild != nil:
				values.Set(name, strings.ReplaceAll(node.FirstChild.Data, "\n", "\r\n"))
			case node.Data == "option" && hasAttribute(node, "selected"):
				values.Set(attribute(node.Parent, "name"), attribute(node, "value"))
			}
		}
		return values
	}
	require.FailNow(p.t, "no such form", "%s has no form for %s", p.url, action)
	return nil
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func hasAttribute(node *html.Node, name string) bool {
	for _, a := range node.Attr {
		if a.Key == name {
			return true
		}
	}
	return false
}

var space = regexp.MustCompile(`[\s\x{a0}]+`)

func textOf(root *html.Node) string {
	var text strings.Builder
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data + " ")
		}
	}
	return strings.TrimSpace(space.ReplaceAllString(text.String(), " "))
}

// crawl follows every link below /ui from a page, and returns the pages by their paths. Of the
// links that differ only in their query it takes the first.
func (v *visitor) crawl(start string) map[string]*page {
	v.t.Helper()
	return v.crawlWithin("/ui", start)
}

func (v *visitor) crawlWithin(prefix, start string) map[string]*page {
	v.t.Helper()
	pages := map[string]*page{}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		path, _, _ := strings.Cut(queue[0], "?")
		if pages[path] != nil || !strings.HasPrefix(path, prefix) || strings.HasSuffix(path, "/payload") || strings.HasSuffix(path, "/body") {
			continue
		}
		pages[path] = v.get(queue[0]).expect(http.StatusOK)
		for _, link := range pages[path].elements("a") {
			queue = append(queue, attribute(link, "href"))
		}
	}
	return pages
}

// populate gives a tenant something to show on every page, with text wherever users and receivers can put it.
func populate(t *testing.T, tenant blackbox.Tenant, text string) (blackbox.Endpoint, string) {
	t.Helper()
	receiver := blackbox.NewReceiver(t, blackbox.Text(http.StatusInternalServerError, text))
	endpoint := tenant.Endpoint(receiver, noRetries)
	endpoint.Update(J{"name": text, "external_id": text, "metadata": J{text: text}})
	message := tenant.Post("/messages", J{"type": "order.paid", "data": J{"note": text}, "idempotency_key": text, "ordering_key": text}).
		Expect(http.StatusAccepted).Str("id")
	endpoint.WaitDeliveries("failed")
	endpoint.Post("/replays", J{"select": "failed"}).Expect(http.StatusAccepted)
	endpoint.WaitDeliveries("failed", "failed")
	tenant.Post("/tokens", J{"scope": "read", "name": text}).Expect(http.StatusCreated)
	return endpoint, message
}
