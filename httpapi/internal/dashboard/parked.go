package dashboard

import (
	"net/url"
	"strconv"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

const (
	outboxPath    = Root + "/outbox"
	outboxSection = "Outbox"
)

// parking is where unfit things wait: the outbox's rows, or the records of the source in the path.
type parking struct {
	Path, Noun string
	// Source is empty for the outbox.
	Source api.SourceID
	// Tenant narrows the page. It is not tidied: a stray space may be why its rows are parked.
	Tenant string

	list           client.List[api.ParkedRow]
	retry, discard func(api.ParkedSelection) (*api.ParkedResult, error)
}

func (v *visit) parking() parking {
	tenant, id := v.r.Form.Get("tenant"), v.sourceID()
	if id == "" {
		return parking{
			Path: outboxPath, Noun: "row", Tenant: tenant, list: v.rest.ListParkedRows(tenant),
			retry: func(rows api.ParkedSelection) (*api.ParkedResult, error) {
				return v.rest.RetryParkedRows(v.asVisitor, api.ParkedRetry{ParkedSelection: rows})
			},
			discard: func(rows api.ParkedSelection) (*api.ParkedResult, error) {
				return v.rest.DiscardParkedRows(v.asVisitor, rows)
			},
		}
	}
	return parking{
		Path: v.sourcesURL() + "/" + id.String() + "/parked", Noun: "record", Source: id, Tenant: tenant,
		list: v.rest.ListParkedRecords(v.tenant, id, tenant),
		retry: func(rows api.ParkedSelection) (*api.ParkedResult, error) {
			return v.rest.RetryParkedRecords(v.asVisitor, v.tenant, id, rows)
		},
		discard: func(rows api.ParkedSelection) (*api.ParkedResult, error) {
			return v.rest.DiscardParkedRecords(v.asVisitor, v.tenant, id, rows)
		},
	}
}

func listParked(v *visit) error {
	p := v.parking()
	rows, err := list(v, p.list)
	if err != nil {
		return err
	}
	shown := screen{Template: "parked", Title: outboxSection, Section: outboxSection}
	if p.Source != "" {
		shown.Title, shown.Section = "Parked records", sourcesSection
	}
	return v.render(shown, struct {
		listing[api.ParkedRow]
		In parking
	}{rows, p})
}

func showParkedRecord(v *visit) error {
	number, err := strconv.ParseInt(v.r.PathValue("number"), 10, 64)
	if err != nil {
		return errNoSuchPage
	}
	record, err := v.rest.GetParkedRecord(v.asVisitor, v.tenant, v.sourceID(), number)
	if err != nil {
		return err
	}
	return v.render(screen{Template: "parked_record", Title: "Parked record", Section: sourcesSection}, struct {
		*api.ParkedRecord
		In parking
	}{record, v.parking()})
}

// change acts on the form's one row, or on all that its page lists.
func (p *parking) change(v *visit, act func(api.ParkedSelection) (*api.ParkedResult, error), outcome string) error {
	rows := api.ParkedSelection{All: true, Tenant: p.Tenant}
	if v.input("all") == "" {
		number, err := strconv.ParseInt(v.input("number"), 10, 64)
		if err != nil {
			return errNoSuchPage
		}
		rows = api.ParkedSelection{Numbers: []int64{number}}
	}
	result, err := act(rows)
	if err != nil {
		return err
	}
	done := notice{Text: counted(result.Rows, p.Noun+" was", p.Noun+"s were") + outcome}
	if result.Doubtful > 0 {
		done.Caveat = counted(result.Doubtful, "row stays", "rows stay") + " parked, from an outdated trigger. Check each in the database, and use “hookline outbox retry --as-is”."
	}
	return v.done(withQuery(p.Path, url.Values{"tenant": {p.Tenant}}), done)
}

func retryParked(v *visit) error {
	p := v.parking()
	return p.change(v, p.retry, " queued. Any that is still unfit comes back here.")
}

func discardParked(v *visit) error {
	p := v.parking()
	return p.change(v, p.discard, " discarded.")
}
