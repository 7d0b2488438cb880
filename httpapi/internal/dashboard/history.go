package dashboard

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/apitypes"
)

// entry is an event, told in words.
type entry struct {
	badge
	At time.Time
	// About is the message or the replay that it concerns, if any.
	About link
}

func listHistory(v *visit, f *endpointFrame) error {
	events, err := list[apitypes.Event](v, v.endpointPath()+"/history", nil)
	if err != nil {
		return err
	}
	entries := listing[entry]{First: events.First, Next: events.Next}
	for _, event := range events.Rows {
		told := entry{badge: tell(&event), At: event.OccurredAt}
		switch data := event.Data; {
		case data.MessageType != "":
			told.About = link{Label: string(data.MessageType), URL: messageURL(f.Endpoint, data.MessageID)}
		case !data.ReplayID.IsZero():
			told.About = link{Label: "Its progress", URL: f.URL + "/replays/" + data.ReplayID.String()}
		}
		entries.Rows = append(entries.Rows, told)
	}
	return v.render(f.tab("History", "endpoint_history", http.StatusOK), struct {
		*endpointFrame
		Entries listing[entry]
	}{f, entries})
}

func tell(event *apitypes.Event) badge {
	data := &event.Data
	switch event.Type {
	case engine.EventEndpointCreated:
		return badge{Label: "Created", Tone: busy}
	case engine.EventEndpointUpdated:
		return tellChange(data)
	case engine.EventEndpointDisabled:
		return badge{"Disabled", disabledReasons[engine.DisabledReason(textOf(data.Settings["disabled_reason"]))], bad}
	case engine.EventAttemptFinished:
		return tellAttempt(data, event.OccurredAt)
	case engine.EventBreakerOpened:
		return badge{"The breaker opened", fmt.Sprintf("After %s in a row, sending rests for %s.",
			counted(int64(data.Failures), "failure", "failures"), span(max(data.OpenUntil.Sub(event.OccurredAt), 0))), bad}
	case engine.EventBreakerClosed:
		return badge{"The breaker closed", "Sending goes on.", good}
	case engine.EventReplayRequested:
		return badge{"A replay started", selectionTitles[data.Select] + ".", busy}
	case engine.EventReplayCancelled:
		return badge{Label: "A replay was cancelled", Tone: neutral}
	case engine.EventBacklogExpired:
		return badge{"The backlog expired", "The endpoint stayed disabled for as long as messages are kept, so the oldest that it has not got are going out of reach.", bad}
	default:
		return badge{Label: string(event.Type), Tone: neutral}
	}
}

var statusChanges = map[engine.Status]string{engine.Active: "Resumed", engine.Paused: "Paused", engine.Disabled: "Disabled"}

func tellChange(data *apitypes.EventData) badge {
	told := badge{Label: "Settings changed", Tone: busy}
	var changes []string
	for _, name := range data.Changed {
		switch name {
		case "status":
			told.Label = statusChanges[engine.Status(textOf(data.Settings[name]))]
		case "disabled_reason", "disabled_by", "ordering_by_default":
		case "secret":
			changes = append(changes, "The signing secret was replaced.")
		default:
			changes = append(changes, fmt.Sprintf("%s is now %s.", name, cut(data.Settings[name], maxPreview)))
		}
	}
	told.Reason = strings.Join(changes, " ")
	return told
}

func tellAttempt(data *apitypes.EventData, at time.Time) badge {
	answer := answerOf(data.Attempt.Answer)
	reason := strings.TrimSpace(fmt.Sprintf("%s after %s. %s", answer.Label, span(time.Duration(data.Attempt.DurationMS)*time.Millisecond), answer.Reason))
	label := fmt.Sprintf("Attempt %d", data.Attempt.Number)
	switch data.Result {
	case engine.Succeeded:
		return badge{label + " succeeded", reason, good}
	case engine.Cancelled:
		return badge{"A delivery was cancelled", answer.Reason, neutral}
	case engine.Pending:
		return badge{label + " failed", reason + " The next was set for " + span(max(data.NextAttemptAt.Sub(at), 0)) + " later.", warning}
	default:
		return badge{label + " failed", reason + " It was the last.", bad}
	}
}

// textOf returns a JSON string's text, and nothing for any other value.
func textOf(value json.RawMessage) (text string) {
	_ = json.Unmarshal(value, &text)
	return text
}
