package dashboard

import (
	"fmt"
	"strings"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

// entry is an event, told in words.
type entry struct {
	badge
	At time.Time
	// By is who asked for it, if anyone did.
	By string
	// About is the message or the replay that it concerns, if any.
	About link
}

var eventKinds = []choice{
	{"", "All"}, {"endpoint.*", "Settings"}, {"attempt.*", "Attempts"}, {"breaker.*", "Breaker"}, {"replay.*", "Replays"}, {"backlog.*", "Backlog"},
}

func listHistory(v *visit, f *endpointFrame) (err error) {
	var events listing[api.Event]
	kind, faults := v.input("type"), fieldErrors{}
	since, until := v.period(faults)
	if len(faults) == 0 {
		events, err = list(v, v.rest.ListHistory(v.tenant, v.endpointID(), client.HistoryFilter{Type: api.TypePattern(kind), Since: since, Until: until}))
		if err != nil {
			return err
		}
	}
	entries := listing[entry]{pager: events.pager}
	for _, event := range events.Rows {
		if attempt := event.Data.Attempt; attempt != nil && attempt.Error != nil && v.isCustomer() {
			attempt.Error = new(forCustomers(*attempt.Error)) // here, since the rest of an entry is users' text
		}
		told := entry{badge: tell(&event), At: event.OccurredAt, By: v.tellActor(event.Actor)}
		switch data := event.Data; {
		case data.MessageType != "":
			told.About = link{Label: string(data.MessageType), URL: messageURL(f.Endpoint, data.MessageID)}
		case data.ReplayID != "" && !f.Deleted:
			told.About = link{Label: "Its progress", URL: f.URL + "/replays/" + data.ReplayID.String()}
		}
		entries.Rows = append(entries.Rows, told)
	}
	return v.render(f.tab("History", "endpoint_history", faults.status()), struct {
		*endpointFrame
		Entries  listing[entry]
		Kind     string
		Kinds    []link
		Filters  []field
		Filtered bool
	}{
		f, entries, kind, v.filterLinks("type", kind, eventKinds),
		[]field{sinceField.filled(v, faults), untilField.filled(v, faults)}, kind+v.input("since")+v.input("until") != "",
	})
}

func tell(event *api.Event) badge {
	data := &event.Data
	switch event.Type {
	case api.EventEndpointCreated:
		return badge{"Created", "For " + endpointOf(data.Settings).URL, busy}
	case api.EventEndpointUpdated:
		return tellChange(data)
	case api.EventEndpointDisabled:
		return badge{"Disabled", strings.TrimSpace(disabledReasons[orZero(endpointOf(data.Settings).DisabledReason)] + "\n" + tellFields(data)), bad}
	case api.EventEndpointDeleted:
		return badge{"Deleted", "Its pending deliveries were cancelled.", neutral}
	case api.EventAttemptFinished:
		return tellAttempt(data, event.OccurredAt)
	case api.EventBreakerOpened:
		return badge{"The breaker opened", fmt.Sprintf("After %s in a row, sending rests for %s.",
			counted(int64(data.Failures), "failure", "failures"), span(max(data.OpenUntil.Sub(event.OccurredAt), 0))), bad}
	case api.EventEndpointBehind:
		return badge{"It fell behind", "Deliveries succeeded, but waited long for their turn.", warning}
	case api.EventEndpointCaughtUp:
		return badge{Label: "It caught up", Tone: good}
	case api.EventCertificateExpiring:
		return badge{"A certificate expires soon", "It is valid until " + orZero(endpointOf(data.Settings).TLS).ExpiresAt.UTC().Format(time.DateOnly) + ".", warning}
	case api.EventBreakerClosed:
		return badge{"The breaker closed", "Sending goes on.", good}
	case api.EventReplayRequested:
		return badge{"A replay started", selectionTitles[data.Select] + ".", busy}
	case api.EventReplayCancelled:
		return badge{Label: "A replay was cancelled", Tone: neutral}
	case api.EventBacklogCancelled:
		return badge{"Deliveries were cancelled", counted(orZero(data.Matched), "pending delivery", "pending deliveries") + ", by hand.", neutral}
	case api.EventBacklogHastened:
		return badge{"Sent now", counted(orZero(data.Matched), "retry was", "retries were") + " made due by hand.", busy}
	case api.EventBacklogExpired:
		return badge{"The backlog expired", "The endpoint stayed disabled for as long as messages are kept, so the oldest that it has not got are going out of reach.", bad}
	default:
		return badge{Label: string(event.Type), Tone: neutral}
	}
}

func tellAttempt(data *api.EventData, at time.Time) badge {
	answer := answerOf(data.Attempt.Answer)
	reason := strings.TrimSpace(fmt.Sprintf("%s after %s. %s", answer.Label, span(time.Duration(data.Attempt.DurationMS)*time.Millisecond), answer.Reason))
	if url := data.Attempt.URL; url != nil {
		reason = *url + ": " + reason
	}
	label := fmt.Sprintf("Attempt %d", data.Attempt.Number)
	if data.Replayed {
		label += " of a replay"
	}
	switch data.Result {
	case api.DeliverySucceeded:
		return badge{label + " succeeded", reason, good}
	case api.DeliveryCancelled:
		return badge{"A delivery was cancelled", answer.Reason, neutral}
	case api.DeliveryPending:
		return badge{label + " failed", reason + " The next was set for " + span(max(data.NextAttemptAt.Sub(at), 0)) + " later.", warning}
	default:
		return badge{label + " failed", reason + " It was the last.", bad}
	}
}
