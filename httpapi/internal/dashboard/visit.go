package dashboard

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

const (
	maxFormBytes = 256 << 10
	formTimeout  = 30 * time.Second

	noticeCookie   = "hookline_notice"
	noticeLifetime = time.Minute
	// refreshHeader marks the requests of app.js, which must leave a notice for the page that it was meant for.
	refreshHeader = "Live-Refresh"
)

var errNoSuchPage = refusal(http.StatusNotFound, "There is no page at this address. Check the link, or start again from the overview.")

// visit is one request for a page.
type visit struct {
	*dashboard
	w http.ResponseWriter
	r *http.Request

	// ticket is what the browser holds in this seat, if anything. Its session may have ended.
	ticket Ticket
	// asVisitor is the context of calls to the API. It and who are nil until the session is accepted.
	asVisitor context.Context
	who       *api.Identity
	// tenant is the one in the path, if any.
	tenant api.Tenant
	// account is that tenant's record or, for a customer, their own. It may be nil.
	account *account
}

// handler answers a visit, or returns the error to show instead.
type handler func(*visit) error

func (d *dashboard) open(page handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{dashboard: d, w: w, r: r}
		v.ticket, _ = readCookie[Ticket](d.cookies, r, sessionCookie)
		err := v.readForm()
		if err == nil {
			err = page(v)
		}
		if err != nil {
			v.fail(err)
		}
	})
}

func (d *dashboard) signedIn(page handler) http.Handler {
	return d.open(func(v *visit) error {
		if v.ticket.Secret == "" {
			return v.askToSignIn("")
		}
		err := v.resume(v.ticket)
		if err == nil {
			err = v.readPath()
		}
		if err == nil {
			err = v.readAccount()
		}
		if err == nil {
			err = inKnownTenant(v, page)
		}
		if statusOf(err) == http.StatusUnauthorized { // the cookie stays, so that the next request is explained too
			return v.askToSignIn(reasonEnded)
		}
		return err
	})
}

func (v *visit) readForm() error {
	// Without a body, net/http is already reading on to notice a hang-up. A deadline would end that read,
	// and so cancel this request and every later one on its connection. A body's end lifts the deadline.
	if v.r.Method == http.MethodPost && v.r.ContentLength != 0 {
		v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxFormBytes)
		_ = http.NewResponseController(v.w).SetReadDeadline(time.Now().Add(formTimeout)) // only a test's writer has none
	}
	err := v.r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refusal(http.StatusRequestEntityTooLarge, "The form holds more than 256 KiB. Go back and shorten it.")
	}
	if err != nil {
		return refusal(http.StatusBadRequest, "The address or the form arrived damaged. Go back and try again.")
	}
	return nil
}

// readPath admits only well-formed names and ids. An id can go into a link as it is, and a name has to be escaped.
func (v *visit) readPath() (err error) {
	if name := v.r.PathValue("tenant"); name != "" {
		v.tenant = api.Tenant(name)
		if _, err = engine.ParseTenant(name); err != nil {
			return errNoSuchPage
		}
	}
	for name, valid := range map[string]func(string) bool{
		"message": isID[api.MessageID], "replay": isID[api.ReplayID], "token": isID[api.TokenID],
		"key": isID[api.KeyID], "delivery": isID[api.DeliveryID], "source": isID[api.SourceID], "type": isTypeName,
	} {
		if text := v.r.PathValue(name); text != "" && !valid(text) {
			return errNoSuchPage
		}
	}
	return v.resolveEndpoint()
}

// resolveEndpoint replaces an external id in the path with the endpoint's own.
func (v *visit) resolveEndpoint() error {
	if name := v.endpointID(); name == "" || isID[api.EndpointID](name.String()) {
		return nil
	}
	e, err := v.rest.GetEndpoint(v.asVisitor, v.tenant, v.endpointID())
	if err == nil {
		v.r.SetPathValue("endpoint", e.ID.String())
	}
	return err
}

func isID[T any, P interface {
	*T
	UnmarshalText([]byte) error
}](text string) bool {
	return P(new(T)).UnmarshalText([]byte(text)) == nil
}

// input returns a value of the form or the query, without the space that pasting brings along.
func (v *visit) input(name string) string { return tidy(v.r.Form.Get(name)) }

// tidy undoes what a way through a form does to text.
func tidy(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

// tenantPath, like the other paths, starts below Root.
func tenantPath(tenant api.Tenant) string {
	if tenant == "" {
		return ""
	}
	return "/tenants/" + url.PathEscape(string(tenant))
}

func (v *visit) tenantPath() string { return tenantPath(v.tenant) }

func (v *visit) endpointID() api.EndpointID { return api.EndpointID(v.r.PathValue("endpoint")) }

func (v *visit) endpointPath() string {
	return v.tenantPath() + "/endpoints/" + v.r.PathValue("endpoint")
}

// pathOf returns the decoded path of one of our own links.
func pathOf(link string) string {
	escaped, _, _ := strings.Cut(link, "?")
	decoded, _ := url.PathUnescape(escaped) // we have escaped it, or ownPage has parsed it
	return decoded
}

func setPath(address *url.URL, escaped string) {
	address.Path, address.RawPath = pathOf(escaped), escaped
}

// linkWith returns the address of this page with one parameter changed, at the start of its list.
func (v *visit) linkWith(name, value string) string {
	query := v.r.URL.Query()
	query.Del("cursor")
	query.Set(name, value)
	return withQuery(v.r.URL.EscapedPath(), query)
}

// ownPage returns link if it leads to a page of the dashboard, and otherwise fallback.
func ownPage(link, fallback string) string {
	_, link = cutSeat(link)
	address, err := url.Parse(link)
	if err != nil || (!strings.HasPrefix(link, Root+"/") && !strings.HasPrefix(link, Root+"?")) ||
		path.Clean(address.Path) != address.Path || strings.Contains(address.Path, `\`) {
		return fallback
	}
	return link
}

// notice tells the page after a redirect what has just happened.
type notice struct {
	Text string `json:"text"`
	// Warning says that less has happened than the visitor asked for.
	Warning bool `json:"warning,omitempty"`
	// Caveat is about what was done as asked, and may not work as meant.
	Caveat string `json:"caveat,omitempty"`
	// Secret is shown this once, unless it can be read Again. SecretLabel completes "Copy the … now".
	Secret      string `json:"secret,omitempty"`
	SecretLabel string `json:"secret_label,omitempty"`
	Again       bool   `json:"again,omitempty"`
	// For is the path of the page that shows it.
	For string `json:"for"`
}

func (v *visit) redirect(link string) error {
	http.Redirect(v.w, v.r, seatOf(v.r).link(link), http.StatusSeeOther)
	return nil
}

// done ends a post with a redirect, so that reloading the result repeats nothing.
func (v *visit) done(link string, n notice) error {
	n.For = pathOf(link)
	if err := setCookie(v.cookies, v.w, v.r, noticeCookie, n, noticeLifetime); err != nil {
		return err
	}
	return v.redirect(link)
}

func (v *visit) takeNotice() *notice {
	n, found := readCookie[notice](v.cookies, v.r, noticeCookie)
	if !found || v.who == nil || n.For != v.r.URL.Path || v.r.Header.Get(refreshHeader) != "" {
		return nil
	}
	v.cookies.clear(v.w, v.r, noticeCookie)
	return &n
}

var failureTitles = map[int]string{
	http.StatusNotFound:           "Not found",
	http.StatusForbidden:          "Not allowed",
	http.StatusTooManyRequests:    "Too many requests",
	http.StatusServiceUnavailable: "Unavailable just now",
}

// failureDetails replace those of the API that speak of paths, scopes and keys.
var failureDetails = map[api.Code]string{
	api.CodeNotFound:        "There is no such thing here. It may have been deleted, or be older than messages are kept for.",
	api.CodeForbidden:       "Your access does not cover this.",
	api.CodeTenantSuspended: "This account is suspended. Until that ends nothing is sent, and its portal can only look.",
	api.CodeInternal:        "Something went wrong on our side, and the cause was logged. Try again.",
	api.CodeRateLimited:     "This link has been used too much just now. Wait a moment, and try again.",
	api.CodeUnavailable:     "The database did not answer. Try again in a moment; if you were changing something, look first whether it was saved.",
}

func (v *visit) fail(err error) {
	problem, refused := errors.AsType[*api.Problem](err)
	if !refused {
		v.logFailure(err)
		problem = refusal(http.StatusInternalServerError, "The page could not be made, and the cause was logged. Try again.")
	}
	detail := cmp.Or(failureDetails[problem.Code], problem.Detail)
	if isAboutContent(problem) {
		detail = problem.Detail
	}
	if problem.Code == api.CodeUnavailable && v.r.Method == http.MethodPost && v.who != nil && v.Upgrading() {
		detail = "An upgrade is under way, so nothing was changed. Try again in a moment."
	}
	problem = refusal(problem.Status, detail)
	title := cmp.Or(failureTitles[problem.Status], "That did not work")
	if err := v.render(screen{Template: "failure", Title: title, Status: problem.Status}, problem); err != nil {
		v.logFailure(err)
		http.Error(v.w, problem.Detail, problem.Status)
	}
}

// logFailure names the route and not the URL, which may hold a token.
func (v *visit) logFailure(err error) {
	if v.r.Context().Err() == nil {
		v.Log.Error("a dashboard page failed", "route", v.r.Pattern, "error", err)
	}
}
