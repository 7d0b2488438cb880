package dashboard

import (
	"net/url"
	"strconv"

	"github.com/hookline/hookline/api"
)

const (
	outboxPath    = Root + "/outbox"
	outboxSection = "Outbox"
)

func listParkedRows(v *visit) error {
	tenant := v.r.Form.Get("tenant") // not tidied: a stray space may be why its rows are parked
	rows, err := list(v, v.rest.ListParkedRows(tenant))
	if err != nil {
		return err
	}
	return v.render(screen{Template: "outbox", Title: outboxSection, Section: outboxSection}, struct {
		listing[api.ParkedRow]
		Tenant string
	}{rows, tenant})
}

// chosenRows are the form's one row, or all that its page lists.
func chosenRows(v *visit) (api.ParkedSelection, error) {
	if v.input("all") != "" {
		return api.ParkedSelection{All: true, Tenant: v.r.Form.Get("tenant")}, nil
	}
	number, err := strconv.ParseInt(v.input("number"), 10, 64)
	if err != nil {
		return api.ParkedSelection{}, errNoSuchPage
	}
	return api.ParkedSelection{Numbers: []int64{number}}, nil
}

func retryParkedRows(v *visit) error {
	rows, err := chosenRows(v)
	if err != nil {
		return err
	}
	result, err := v.rest.RetryParkedRows(v.asVisitor, api.ParkedRetry{ParkedSelection: rows})
	if err != nil {
		return err
	}
	done := notice{Text: counted(result.Rows, "row was", "rows were") + " queued. Any that is still unfit comes back here."}
	if result.Doubtful > 0 {
		done.Caveat = counted(result.Doubtful, "row stays", "rows stay") + " parked, from an outdated trigger. Check each in the database, and use “hookline outbox retry --as-is”."
	}
	return backToParkedRows(v, done)
}

func discardParkedRows(v *visit) error {
	rows, err := chosenRows(v)
	if err != nil {
		return err
	}
	result, err := v.rest.DiscardParkedRows(v.asVisitor, rows)
	if err != nil {
		return err
	}
	return backToParkedRows(v, notice{Text: counted(result.Rows, "row was", "rows were") + " discarded."})
}

func backToParkedRows(v *visit, done notice) error {
	return v.done(withQuery(outboxPath, url.Values{"tenant": {v.r.Form.Get("tenant")}}), done)
}
