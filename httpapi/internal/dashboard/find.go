package dashboard

import (
	"net/http"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

var (
	soughtField = field{Name: "q", Label: "A name, a URL, an id or an idempotency key", Control: line, Required: true}
	withinField = field{Name: "tenant", Label: "Only in the tenant", Control: code}
)

// find lists what a search finds, or leads to it if that is one thing.
func find(v *visit) error {
	faults := fieldErrors{}
	found, err := v.search(faults)
	if err := faults.blame(err, soughtField.Name); err != nil {
		return err
	}
	page := struct {
		api.SearchResult
		Fields []field
		Links  int
		// Sought is "message" or "endpoint" if the text has an id of one, and CutShort says that it has only a part of an id.
		Sought   string
		CutShort bool
	}{SearchResult: orZero(found), Fields: []field{soughtField.filled(v, faults)}}
	if v.isStaff() {
		page.Fields = append(page.Fields, withinField.filled(v, faults))
	}
	search, _ := engine.ParseSearch(soughtField.Name, v.input(soughtField.Name)) // the API has judged it
	switch text := strings.ToLower(search.Text); {
	case len(search.Messages) > 0:
		page.Sought = "message"
	case len(search.Endpoints) > 0:
		page.Sought = "endpoint"
	default:
		page.CutShort = strings.Contains(text, "msg_") || strings.HasPrefix(text, "ep_")
	}

	links, status := linksTo(&page.SearchResult), faults.status()
	switch page.Links = len(links); {
	case len(links) == 1 && !page.Incomplete:
		return v.redirect(links[0])
	case len(links) == 0 && len(faults) == 0:
		status = http.StatusNotFound
	}
	return v.render(screen{Template: "find", Title: "Search", Status: status}, page)
}

func (v *visit) search(faults fieldErrors) (*api.SearchResult, error) {
	text, tenant := v.input(soughtField.Name), v.input(withinField.Name)
	if !v.isStaff() {
		return v.rest.Search(v.asVisitor, *v.who.Tenant, text)
	}
	if tenant == "" {
		return v.rest.SearchAll(v.asVisitor, text)
	}
	exists, err := v.tenantExists(api.Tenant(tenant))
	if !exists {
		faults[withinField.Name] = "No tenant has this id."
		return nil, err
	}
	return v.rest.Search(v.asVisitor, api.Tenant(tenant), text)
}

func linksTo(found *api.SearchResult) (links []string) {
	for _, t := range found.Tenants {
		links = append(links, Root+tenantPath(t.Name))
	}
	for _, e := range found.Endpoints {
		links = append(links, Root+tenantPath(e.Tenant)+"/endpoints/"+e.ID.String())
	}
	for _, m := range found.Messages {
		links = append(links, Root+tenantPath(m.Tenant)+"/messages/"+m.ID.String())
	}
	return links
}
