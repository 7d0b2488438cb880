package dashboard

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/engine"
)

const (
	eventTypesSection = "Event types"
	eventTypesPath    = "/event-types"
	// maxSummary is how much of a description's first line a list shows.
	maxSummary = 200
)

// catalogue returns all entries, without schemas and examples, that the tenant in the path may get.
func (v *visit) catalogue() (types []*api.EventType, err error) {
	list := v.rest.ListEventTypes(client.EventTypeView{Brief: true, IncludeArchived: true})
	if v.tenant != "" {
		list = v.rest.ListTenantEventTypes(v.tenant, client.EventTypeView{Brief: true})
	}
	for t, err := range list.All(v.asVisitor, client.Paging{Limit: 250}) {
		if err != nil {
			return nil, err
		}
		types = append(types, t)
	}
	return types, nil
}

func summaryOf(t *api.EventType) string {
	first, _, _ := strings.Cut(t.Description, "\n")
	return cut([]byte(first), maxSummary)
}

// family is the types that share a first segment.
type family struct {
	Name  string
	Types []*api.EventType
}

func familiesOf(types []*api.EventType) (families []family) {
	places := map[string]int{}
	for _, t := range types {
		name, _, _ := strings.Cut(string(t.Name), ".")
		if _, known := places[name]; !known {
			places[name], families = len(families), append(families, family{Name: name})
		}
		f := &families[places[name]]
		f.Types = append(f.Types, t)
	}
	return families
}

var catalogueSearch = field{Name: "q", Label: "Search", Control: line, Placeholder: "A name, or words of its description"}

func listEventTypes(v *visit) error {
	types, err := v.catalogue()
	if err != nil {
		return err
	}
	page := struct {
		Total    int
		Search   field
		Families []family
		Missing  *api.MissingEventTypes
	}{Total: len(types), Search: catalogueSearch.filled(v, nil)}
	for word := range strings.FieldsSeq(strings.ToLower(page.Search.Value)) {
		types = slices.DeleteFunc(types, func(t *api.EventType) bool {
			return !strings.Contains(strings.ToLower(string(t.Name)+" "+t.Description), word)
		})
	}
	page.Families = familiesOf(types)
	if v.isStaff() && v.tenant == "" && !v.Upgrading() {
		if page.Missing, err = v.rest.GetMissingEventTypes(v.asVisitor); err != nil {
			return err
		}
	}
	return v.render(screen{Template: "event_types", Title: eventTypesSection, Section: eventTypesSection}, page)
}

func isTypeName(text string) bool { return engine.MessageType(text).Valid() }

func (v *visit) typeName() api.MessageType { return api.MessageType(v.r.PathValue("type")) }

func showEventType(v *visit) error {
	t, err := v.rest.GetEventType(v.asVisitor, v.typeName())
	if err != nil {
		return err
	}
	page := struct {
		*api.EventType
		Fields       schemaFields
		Body, Source string
	}{EventType: t, Fields: fieldsIn(t.Schema), Source: indented(t.Schema)}
	if t.Example != nil {
		page.Body = indented(fmt.Appendf(nil, `{"type":%q,"timestamp":%q,"data":%s}`, t.Name, t.UpdatedAt.Format(time.RFC3339), t.Example))
	}
	return v.render(screen{Template: "event_type", Title: string(t.Name), Section: eventTypesSection}, page)
}

// indented returns "" for no JSON.
func indented(text json.RawMessage) string {
	value := jsontext.Value(text).Clone()
	_ = value.Indent(jsontext.WithIndent("  "))
	return string(value)
}
