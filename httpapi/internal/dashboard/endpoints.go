package dashboard

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/internal/convert"
)

const (
	endpointsSection = "Endpoints"
	// recentDeliveries is how many an endpoint's overview shows.
	recentDeliveries = 5
)

var endpointStatuses = []choice{{"", "All"}, {"active", "Active"}, {"paused", "Paused"}, {"disabled", "Disabled"}}

var endpointFilters = []field{
	{Name: "health", Label: "Health", Control: menu, Choices: []choice{
		{"", "Any"}, {"unhealthy", "Needs attention"}, {"behind", "Behind"}, {"failing", "Failing"}, {"healthy", "Healthy"},
	}},
	{Name: "sort", Label: "Order", Control: menu, Choices: []choice{
		{"", "Newest first"}, {"severity", "Worst first"}, {"backlog", "Largest backlog"}, {"backlog_age", "Oldest backlog"}, {"failure_rate", "Highest failure rate"},
	}},
}

// endpoints are those of the tenant in the path, or else of all tenants.
func (v *visit) endpoints(filter client.EndpointFilter) client.List[endpoint] {
	if v.tenant == "" {
		return v.rest.ListAllEndpoints(filter)
	}
	return v.rest.ListEndpoints(v.tenant, filter)
}

func listEndpoints(v *visit) error {
	status := v.input("status")
	filter := client.EndpointFilter{Status: api.EndpointStatus(status), Health: api.EndpointHealth(v.input("health")), Sort: api.EndpointSort(v.input("sort"))}
	endpoints, err := listAs(v, v.endpoints(filter), func(e endpoint) *endpoint { return &e })
	if err != nil {
		return err
	}
	return v.render(screen{Template: "endpoints", Title: "Endpoints", Section: endpointsSection}, struct {
		listing[*endpoint]
		Status   string
		Statuses []link
		Filters  []field
		Filtered bool
	}{
		endpoints, status, v.filterLinks("status", status, endpointStatuses),
		convert.Each(endpointFilters, func(f field) field { return f.filled(v, nil) }), status != "" || filter.Health != "",
	})
}

// endpointFrame is the heading and the tabs that an endpoint's pages share.
type endpointFrame struct {
	Endpoint *endpoint
	URL      string
	Tabs     []link
	Test     *api.PingResult
	// TestsForm says that the page has the settings form, whose URL and headers are the ones to test.
	TestsForm bool
	// Untested is why a test was not sent.
	Untested string
	// Barred says that the admin has disabled it or locked its status, and the visitor is someone else.
	Barred bool
	// SecretLocked says that the visitor cannot rotate the secret.
	SecretLocked bool
	// Revealable says that the visitor can read the secret again.
	Revealable bool
	// Deleted says that only its deliveries and history are left. Endpoint then has its last settings.
	Deleted bool
	// etag names the settings in Endpoint.
	etag string
}

// CatchesUp reports whether enabling the endpoint sends what it has missed.
func (f *endpointFrame) CatchesUp() bool {
	return orZero(f.Endpoint.DisabledBy) == api.ByHookline && !f.Barred
}

// atEndpoint fetches the endpoint in the path for one of its pages.
func atEndpoint(page func(*visit, *endpointFrame) error) handler {
	return func(v *visit) error {
		var reply client.Reply
		e, err := v.rest.GetEndpoint(v.asVisitor, v.tenant, v.endpointID(), client.Record(&reply))
		if err != nil {
			return err
		}
		base := endpointURL(e)
		f := &endpointFrame{Endpoint: e, URL: base, etag: reply.ETag(), Tabs: []link{
			{Label: "Overview", URL: base},
			{Label: "Deliveries", URL: base + "/deliveries"},
			{Label: "Replays", URL: base + "/replays"},
			{Label: "History", URL: base + "/history"},
		}}
		f.Barred = (orZero(e.DisabledBy) == api.ByAdmin && !v.who.Admin) || v.lockedOut(e, api.LockStatus)
		f.SecretLocked = v.lockedOut(e, api.LockSecret)
		f.Revealable = v.mayReveal(e)
		if v.canManage() {
			f.Tabs = append(f.Tabs, link{Label: "Transform", URL: base + "/transform"}, link{Label: "Settings", URL: base + "/settings"})
		}
		return page(v, f)
	}
}

// atAnyEndpoint is atEndpoint for the pages that a deleted endpoint has too.
func atAnyEndpoint(page func(*visit, *endpointFrame) error) handler {
	return func(v *visit) error {
		missing := atEndpoint(page)(v)
		if statusOf(missing) != http.StatusNotFound {
			return missing
		}
		e, err := v.deletedEndpoint(v.endpointID())
		if e == nil {
			return cmp.Or(err, missing)
		}
		base := endpointURL(e)
		return page(v, &endpointFrame{Endpoint: e, URL: base, Deleted: true, Tabs: []link{
			{Label: "Deliveries", URL: base + "/deliveries"}, {Label: "History", URL: base + "/history"},
		}})
	}
}

// deletedEndpoint returns an endpoint's last settings, or nil if its deletion is not in the log.
func (v *visit) deletedEndpoint(id api.EndpointID) (*endpoint, error) {
	deletions, err := v.rest.ListHistory(v.tenant, id, client.HistoryFilter{Type: api.TypePattern(api.EventEndpointDeleted)}).
		Page(v.asVisitor, client.Paging{Limit: 1})
	if statusOf(err) == http.StatusNotFound {
		return nil, nil
	}
	if err != nil || len(deletions.Data) == 0 {
		return nil, err
	}
	e := endpointOf(deletions.Data[0].Data.Settings)
	e.ID, e.Tenant = id, v.tenant
	return e, nil
}

// tab makes one tab the current one, and returns its screen.
func (f *endpointFrame) tab(label, template string, status int) screen {
	markCurrent(f.Tabs, label)
	return screen{Template: template, Title: label + " · " + nameOf(f.Endpoint), Section: endpointsSection, Status: status}
}

func showEndpoint(v *visit, f *endpointFrame) error {
	if f.Deleted {
		return v.redirect(f.URL + "/deliveries")
	}
	recent, err := v.rest.ListDeliveries(v.tenant, v.endpointID(), client.DeliveryFilter{}).Page(v.asVisitor, client.Paging{Limit: recentDeliveries})
	if err != nil {
		return err
	}
	charts, err := loadActivity(v)
	if err != nil {
		return err
	}
	return v.render(f.tab("Overview", "endpoint", http.StatusOK), struct {
		*endpointFrame
		Deliveries deliveryTable
		Activity   *activity
		Facts      []fact
	}{f, newDeliveryTable(v, f, listing[api.Delivery]{Rows: recent.Data}), charts, factsOf(f.Endpoint)})
}

// fact is a setting as it is read rather than edited.
type fact struct {
	Label, Value string
	Code         bool
}

func factsOf(e *endpoint) (facts []fact) {
	for _, group := range settingGroups {
		for _, s := range group.settings {
			if s.show == nil || s.show(e) == "" || s.Name == "name" || s.Name == "url" {
				continue
			}
			facts = append(facts, fact{Label: s.Label, Value: s.read(e), Code: s.Control != menu})
		}
	}
	if !e.OverlapUntil.IsZero() {
		facts = append(facts, fact{Label: "Signing secret", Value: overlapOf(e)})
	}
	if e.PublicKey != "" {
		facts = append(facts, fact{"Public key", e.PublicKey, true})
	}
	return append(facts, fact{"Id", e.ID.String(), true})
}

func testEndpoint(v *visit, f *endpointFrame) (err error) {
	if f.Test, err = v.rest.TestEndpoint(v.asVisitor, v.tenant, v.endpointID(), api.PingRequest{}); err != nil {
		return err
	}
	setPath(v.r.URL, f.URL) // the page's links to itself must not lead back to this post
	return showEndpoint(v, f)
}

// orElse returns err or, if there is none, goes on.
func orElse(err error, next func() error) error {
	if err != nil {
		return err
	}
	return next()
}

type settingsPage struct {
	*endpointFrame
	Groups  []formGroup
	Faults  fieldErrors
	Overlap field
}

// overlapOf tells of a rotation that is under way.
func overlapOf(e *endpoint) string {
	return "The old secret signs too, until " + e.OverlapUntil.UTC().Format("Jan 2, 15:04 MST") + "."
}

var overlaps = []choice{{"168h", "7 days"}, {"24h", "24 hours"}, {"1h", "1 hour"}}

// overlapField suggests nothing for a legacy header: it holds one signature, so either choice can break a receiver.
func overlapField(e *endpoint) field {
	if e.LegacySignature != nil {
		return field{Name: "overlap", Label: "The legacy header keeps the old secret for", Control: menu, Required: true,
			Choices: slices.Concat([]choice{{"", "Choose…"}, {"0s", "No time at all: the new one signs at once"}}, overlaps)}
	}
	return field{Name: "overlap", Label: "The old secret also signs for", Control: menu, Value: "24h",
		Choices: slices.Concat(overlaps, []choice{{"0s", "No time at all: it has leaked"}})}
}

func rotateSecret(v *visit, f *endpointFrame) error {
	request := object{}
	if overlap := v.input("overlap"); overlap != "" {
		request["overlap"] = overlap
	}
	rotated, err := v.rest.RotateSecret(v.asVisitor, v.tenant, v.endpointID(), api.RotateRequest{}, asTyped(request))
	if err != nil {
		return err
	}
	if rotated.PublicKey != "" {
		return v.done(f.URL, notice{Text: "The key was rotated. Give the receiver the new public key, which is under Configuration."})
	}
	return v.done(f.URL+"/settings", notice{Text: "The secret was rotated.", SecretLabel: "new one", Secret: rotated.Secret, Again: f.Revealable})
}

// revealSecret answers a post, so that no link or preview can put a read in the audit trail.
func revealSecret(v *visit, f *endpointFrame) error {
	revealed, err := v.rest.RevealSecret(v.asVisitor, v.tenant, v.endpointID())
	if err != nil {
		return err
	}
	return v.done(f.URL+"/settings", notice{Text: "Receivers verify with this.", Secret: cmp.Or(revealed.Secret, revealed.PublicKey), Again: true})
}

var statusNotices = map[api.EndpointStatus]string{
	api.StatusActive:   "The endpoint is active.",
	api.StatusPaused:   "The endpoint is paused.",
	api.StatusDisabled: "The endpoint is disabled.",
}

func setStatus(v *visit, f *endpointFrame) error {
	status := api.EndpointStatus(v.input("status"))
	if f.Barred && status != f.Endpoint.Status { // the API would say so too, in words about keys
		return refusal(http.StatusForbidden, "Only the operator can change this endpoint's status.")
	}
	patch := api.EndpointFields{Status: &status}
	if v.input("catch_up") == "false" {
		patch.CatchUp = new(false)
	}
	if _, err := v.rest.UpdateEndpoint(v.asVisitor, v.tenant, v.endpointID(), patch); err != nil {
		return err
	}
	return v.done(ownPage(v.input("back"), f.URL), notice{Text: statusNotices[status]})
}

func deleteEndpoint(v *visit) error {
	if err := v.rest.DeleteEndpoint(v.asVisitor, v.tenant, v.endpointID()); err != nil {
		return err
	}
	return v.done(Root+v.tenantPath()+"/endpoints", notice{Text: "The endpoint was deleted."})
}
