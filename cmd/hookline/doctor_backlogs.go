package main

import (
	"fmt"
	"net/url"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/hookline/hookline/eventstore/upkeep"
	"github.com/hookline/hookline/internal/shell"
)

func (r *findings) addBacklogs(behind upkeep.Examples[upkeep.BehindEndpoint]) {
	if behind.Total == 0 {
		r.add(fine, "backlogs", "no endpoint is behind", "")
		return
	}
	r.add(warning, "backlogs", english.Plural(behind.Total, "endpoint is", "endpoints are")+" behind",
		"ease what limits each, if its receiver can take more; with a max_in_flight above 1, only messages that share an ordering key keep their order",
		examples(behind.Items, behind.Total, describeLag)...)
}

func describeLag(e upkeep.BehindEndpoint) string {
	line := fmt.Sprintf("/v1/tenants/%s/endpoints/%s: ", url.PathEscape(string(e.Tenant)), e.ID)
	if e.Pending == 0 {
		return line + "it has just caught up"
	}
	end := "not catching up"
	if !e.CaughtUpAt.IsZero() {
		end = "caught up in " + max(0, time.Until(e.CaughtUpAt)).Round(time.Second).String()
	}
	line += fmt.Sprintf("%s pending, leaving at %s, %s, limited by %s", humanize.Comma(e.Pending), perSecond(e.DrainRate), end, e.LimitedBy)
	if e.SuggestedInFlight != 0 {
		line += fmt.Sprintf(`; run: hookline endpoints update --tenant=%s %s '{"max_in_flight":%d}'`, shell.Word(string(e.Tenant)), e.ID, e.SuggestedInFlight)
	}
	return line
}
