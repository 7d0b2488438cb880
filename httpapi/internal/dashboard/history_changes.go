package dashboard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hookline/hookline/api"
)

// endpointOf reads the settings in an event.
func endpointOf(settings map[string]json.RawMessage) *endpoint {
	e := new(endpoint)
	text, _ := json.Marshal(settings) // they came as JSON,
	_ = json.Unmarshal(text, e)       // and from an endpoint
	return e
}

// aroundChange returns the endpoint before and after an event.
func aroundChange(data *api.EventData) (before, after *endpoint) {
	earlier := maps.Clone(data.Settings)
	for _, name := range data.Changed {
		earlier[name] = data.Previous[name]
	}
	return endpointOf(earlier), endpointOf(data.Settings)
}

func tellChange(data *api.EventData) badge {
	told := badge{"Settings changed", tellFields(data), busy}
	switch before, after := aroundChange(data); {
	case len(data.Changed) == 0:
		told.Label, told.Reason = "Tried again", "The breaker was closed, and earlier failures no longer count."
	case before.Status == after.Status:
		if slices.Equal(data.Changed, []string{"secret"}) {
			told.Label = "Secret rotated"
		}
	case after.Status == api.StatusPaused:
		told.Label = "Paused"
	case before.Status == api.StatusDisabled:
		told.Label = "Enabled"
	default:
		told.Label = "Resumed"
	}
	return told
}

// tellFields gives each changed field but the status a line.
func tellFields(data *api.EventData) string {
	before, after := aroundChange(data)
	var lines []string
	for _, name := range data.Changed {
		switch name {
		case "status", "disabled_reason", "public_key":
		case "disabled_by":
			lines = append(lines, "From now on only the operator can enable it.")
		case "secret", "overlap_until":
			if after.OverlapUntil.IsZero() {
				lines = append(lines, "The old secret stopped signing at once.")
			} else {
				lines = append(lines, overlapOf(after))
			}
		default:
			lines = append(lines, tellField(name, before, after)...)
		}
	}
	return strings.Join(lines, "\n")
}

// tellField uses the words of the settings form, in which a field of the API may be several.
func tellField(name string, before, after *endpoint) (lines []string) {
	brief := func(value string) string {
		return cmp.Or(cut([]byte(strings.Join(strings.Fields(value), " ")), maxPreview), "empty")
	}
	unseen := sentence(strings.ReplaceAll(name, "_", " ") + " changed")
	for _, s := range allSettings() {
		switch {
		case s.member() != name:
		case s.read(before) != s.read(after):
			lines = append(lines, fmt.Sprintf("%s: %s → %s", s.Label, brief(s.read(before)), brief(s.read(after))))
		case name == "url", name == headersField:
			unseen = s.Label + ": a hidden value was replaced."
		case name == "oauth2":
			unseen = "The client secret was replaced."
		case name == "tls":
			unseen = "A certificate was replaced."
		default: // a default became a setting, or the other way round
			unseen = s.Label + ": set anew, and still " + brief(s.read(after))
		}
	}
	if lines == nil {
		return []string{unseen}
	}
	return lines
}
