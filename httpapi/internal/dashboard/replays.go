package dashboard

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

var (
	selections = []choice{
		{string(api.SelectFailed), "Failed: the latest delivery failed"},
		{string(api.SelectMissed), "Missed: never delivered here"},
		{string(api.SelectAll), "All, even those that arrived"},
	}
	selectionTitles = map[api.Selection]string{
		api.SelectFailed: "Failed messages", api.SelectMissed: "Missed messages", api.SelectAll: "Chosen messages",
	}
	replayFields = []field{
		{Name: "select", Label: "Messages", Control: menu, Choices: selections},
		{Name: "event_types", Label: "Event types", Control: code, Placeholder: "All"},
		sinceField, untilField,
		{Name: "background", Label: "New messages", Control: menu, Choices: []choice{{"", "Wait behind it"}, {"on", "Pass it"}}},
		{Name: "rate", Label: "Messages a second", Control: line, Placeholder: "No limit"},
	}
	replayStates = map[api.ReplayPhase]badge{
		api.PhaseQueueing:  {"Queueing", "Messages are being queued, oldest first.", busy},
		api.PhaseSending:   {"Sending", "Everything is queued, and some has yet to go out.", busy},
		api.PhaseFinished:  {"Finished", "", good},
		api.PhaseCancelled: {"Cancelled", "", neutral},
	}
)

// replayView is a replay or a job, with what its templates say about it.
type replayView struct {
	api.ReplayTerms
	api.ReplayProgress
	URL string
	// Tenant and EndpointID are empty for a job.
	Tenant     api.Tenant
	EndpointID api.EndpointID
}

func newReplayView(r api.Replay) replayView {
	url := Root + tenantPath(r.Tenant) + "/endpoints/" + r.EndpointID.String() + "/replays/" + r.ID.String()
	return replayView{r.ReplayTerms, r.ReplayProgress, url, r.Tenant, r.EndpointID}
}

func (r replayView) Title() string { return selectionTitles[r.Select] }

func (r replayView) State() badge {
	state := replayStates[r.Phase]
	if !r.Unfinished() {
		state.Reason = outcomeOf(r.ReplayProgress)
	}
	if r.Phase == api.PhaseFinished && r.Failed+r.Cancelled > 0 {
		state.Tone = warning
	}
	return state
}

// Percent is the share of its deliveries that have ended.
func (r replayView) Percent() int64 {
	return 100 * (r.Sent + r.Failed + r.Cancelled) / max(1, r.Matched-r.Skipped)
}

// Stopped counts the messages that were cancelled, before or after they were queued.
func (r replayView) Stopped() int64 { return stoppedOf(r.ReplayProgress) }

func stoppedOf(p api.ReplayProgress) int64 {
	if p.Phase != api.PhaseCancelled {
		return p.Cancelled
	}
	return p.Cancelled + max(0, p.Matched-p.Queued-p.Skipped)
}

// outcomeOf says what a replay that has ended came to.
func outcomeOf(p api.ReplayProgress) string {
	text := counted(p.Sent, "message was", "messages were") + " sent"
	if p.Failed > 0 {
		text += ", " + humanize.Comma(p.Failed) + " failed"
	}
	if stopped := stoppedOf(p); stopped > 0 {
		text += ", " + counted(stopped, "was", "were") + " stopped"
	}
	if p.Pending > 0 {
		text += ", " + counted(p.Pending, "is", "are") + " still pending"
	}
	return text + "."
}

// tellCancellation takes the answer to one.
func tellCancellation(p api.ReplayProgress) notice {
	switch p.Phase {
	case api.PhaseCancelled:
		return notice{Text: "The replay was cancelled."}
	case api.PhaseFinished:
		return notice{Text: "The replay had finished, so nothing was stopped. " + outcomeOf(p), Warning: true}
	default:
		return notice{Text: "Nothing was stopped: the replay only hurried deliveries that were pending before. Cancel those under Deliveries.", Warning: true}
	}
}

func readReplay(v *visit, faults fieldErrors) api.ReplayRequest {
	request := api.ReplayRequest{
		Select:     cmp.Or(api.Selection(v.input("select")), api.SelectFailed),
		EventTypes: splitList[api.TypePattern](v.input("event_types")),
		Resume:     v.input("resume") != "", Background: new(v.input("background") != ""),
	}
	request.Since, request.Until = v.period(faults)
	request.AsOf, _ = time.Parse(time.RFC3339, v.input("as_of")) // the preview's form has it
	if text := v.input("rate"); text != "" {
		rate, err := strconv.ParseFloat(text, 64)
		if request.Rate = &rate; err != nil || engine.ValidateReplayRate(rate) != nil {
			faults["rate"] = "Give a number above zero, such as 10 or 0.5."
		} else if !*request.Background {
			faults["background"] = "Let them pass, or they would wait at this rate too."
		}
	}
	return request
}

// replayForm is the form of a replay or of a job, with what its dry run has counted.
type replayForm struct {
	Action  string
	Fields  []field
	Faults  fieldErrors
	Preview *api.ReplayTally
	// Endpoints is set for a job.
	Endpoints *api.JobEndpoints
	// Resume is the label of the offer to resume, if there is one.
	Resume string
	// Outage is shown if the preview has nothing to send.
	Outage *outage
}

// Sendable is how many of the previewed messages would be queued.
func (f *replayForm) Sendable() int64 { return f.Preview.Matched - f.Preview.Skipped }

// AsOf makes the real request send what was previewed.
func (f *replayForm) AsOf() string { return f.Preview.AsOf.Format(time.RFC3339Nano) }

// fill counts only once the form was sent, since a count may read a long way through the log.
func (f *replayForm) fill(v *visit, count func(api.ReplayRequest) error) error {
	f.Faults = fieldErrors{}
	request := readReplay(v, f.Faults)
	if request.AsOf = (time.Time{}); v.input("select") != "" && len(f.Faults) == 0 && v.canManage() {
		if err := f.Faults.blame(count(request), "select", "event_types", "since", "until", "background", "rate"); err != nil {
			return err
		}
	}
	for _, each := range replayFields {
		f.Fields = append(f.Fields, each.filled(v, f.Faults))
	}
	return nil
}

func showReplays(v *visit, f *endpointFrame) error {
	form := &replayForm{Action: f.URL + "/replays", Outage: outageAt(v, f.Endpoint)}
	if f.Endpoint.Status != api.StatusActive && !f.Barred {
		if form.Resume = "Make the endpoint active too"; f.CatchesUp() {
			form.Resume += ", and send all that it missed"
		}
	}
	if err := form.fill(v, func(request api.ReplayRequest) error {
		count, err := v.rest.CountReplay(v.asVisitor, v.tenant, v.endpointID(), request)
		if err == nil {
			form.Preview = &count.ReplayTally
		}
		return err
	}); err != nil {
		return err
	}
	replays, err := listAs(v, v.rest.ListReplays(v.tenant, v.endpointID()), newReplayView)
	if err != nil {
		return err
	}
	return v.render(f.tab("Replays", "endpoint_replays", form.Faults.status()), struct {
		*endpointFrame
		Form    *replayForm
		Replays listing[replayView]
	}{f, form, replays})
}

func startReplay(v *visit, f *endpointFrame) error {
	faults := fieldErrors{}
	request := readReplay(v, faults)
	if len(faults) > 0 {
		return showReplays(v, f)
	}
	replay, err := v.rest.StartReplay(v.asVisitor, v.tenant, v.endpointID(), request)
	if err != nil {
		return err
	}
	return v.redirect(f.URL + "/replays/" + replay.ID.String())
}

func (v *visit) replayID() api.ReplayID { return api.ReplayID(v.r.PathValue("replay")) }

func showReplay(v *visit, f *endpointFrame) error {
	replay, err := v.rest.GetReplay(v.asVisitor, v.tenant, v.endpointID(), v.replayID())
	if err != nil {
		return err
	}
	status := v.input("status")
	deliveries, err := list(v, v.rest.ListReplayDeliveries(v.tenant, v.endpointID(), replay.ID, api.DeliveryStatus(status)))
	if err != nil {
		return err
	}
	return v.render(f.tab("Replays", "endpoint_replay", http.StatusOK), struct {
		*endpointFrame
		Replay     replayView
		Deliveries deliveryTable
		Statuses   []link
	}{f, newReplayView(*replay), newDeliveryTable(v, f, deliveries), v.filterLinks("status", status, deliveryStatuses)})
}

func cancelReplay(v *visit) error {
	replay, err := v.rest.CancelReplay(v.asVisitor, v.tenant, v.endpointID(), v.replayID())
	if err != nil {
		return err
	}
	return v.done(Root+v.endpointPath()+"/replays/"+v.replayID().String(), tellCancellation(replay.ReplayProgress))
}
