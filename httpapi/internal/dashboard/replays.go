package dashboard

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/hookline/hookline/api"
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
	}
	replayStates = map[api.ReplayStatus]badge{
		api.ReplayRunning:   {"Running", "Messages are being queued, oldest first.", busy},
		api.ReplayDone:      {"All queued", "Everything is in the endpoint's queue, behind what was there before.", good},
		api.ReplayCancelled: {"Cancelled", "What had not gone out yet was cancelled.", neutral},
	}
)

// replayView is a replay with what its templates say about it.
type replayView struct{ api.Replay }

func (r replayView) State() badge    { return replayStates[r.Status] }
func (r replayView) Percent() string { return strconv.Itoa(int(r.Progress * 100)) }
func (r replayView) Title() string   { return selectionTitles[r.Select] }

func readReplay(v *visit, faults fieldErrors) api.ReplayRequest {
	request := api.ReplayRequest{
		Select:     cmp.Or(api.Selection(v.input("select")), api.SelectFailed),
		EventTypes: splitList[api.TypePattern](v.input("event_types")),
		Resume:     v.input("resume") != "",
	}
	request.Since, request.Until = v.period(faults)
	return request
}

type replaysPage struct {
	*endpointFrame
	Fields  []field
	Faults  fieldErrors
	Preview *api.ReplayCount
	Replays listing[replayView]
}

// Sendable is how many of the previewed messages would be queued.
func (p replaysPage) Sendable() int64 { return p.Preview.Matched - p.Preview.Skipped }

// showReplays counts only once the form was sent, since a count may read a long way through the log.
func showReplays(v *visit, f *endpointFrame) (err error) {
	page := replaysPage{endpointFrame: f, Faults: fieldErrors{}}
	request := readReplay(v, page.Faults)
	if v.input("select") != "" && len(page.Faults) == 0 && v.canManage() {
		page.Preview, err = v.rest.CountReplay(v.asVisitor, v.tenant, v.endpointID(), request)
		if err = page.Faults.blame(err, "select", "event_types", "since", "until"); err != nil {
			return err
		}
	}
	for _, each := range replayFields {
		page.Fields = append(page.Fields, each.filled(v, page.Faults))
	}
	if page.Replays, err = listAs(v, v.rest.ListReplays(v.tenant, v.endpointID()), func(r api.Replay) replayView { return replayView{r} }); err != nil {
		return err
	}
	return v.render(f.tab("Replays", "endpoint_replays", page.Faults.status()), page)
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
	return v.render(f.tab("Replays", "endpoint_replay", http.StatusOK), struct {
		*endpointFrame
		Replay *replayView
		// Unfinished says that some of it may have yet to go out.
		Unfinished bool
	}{f, &replayView{*replay}, replay.Status == api.ReplayRunning || replay.Status == api.ReplayDone && f.Endpoint.Health.Pending > 0})
}

func cancelReplay(v *visit) error {
	if _, err := v.rest.CancelReplay(v.asVisitor, v.tenant, v.endpointID(), v.replayID()); err != nil {
		return err
	}
	return v.done(Root+v.endpointPath()+"/replays/"+v.replayID().String(), notice{Text: "The replay was cancelled."})
}
