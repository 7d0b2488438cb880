package actors

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
)

// Each word of the script gives one of three endpoints, in turn, new patterns. An invalid word deletes it.
func FuzzTheIndexFindsWhatPlainMatchingFinds(f *testing.F) {
	f.Add("a.b a.*,*.b,a.b * . a,a.*.c", "a.b")
	f.Add("a,a a.* *.*", "a")
	f.Add("a.*,a.*.c *.b.* a.b.c a", "a.b.c")
	f.Fuzz(func(t *testing.T, script, name string) {
		event := &eventstore.Event{Tenant: "acme", Type: engine.MessageType(name)}
		if (&engine.Message{Type: event.Type}).Validate() != nil {
			return
		}
		d, matching := newDirectory(), map[engine.EndpointID]bool{}
		d.tenants["acme"] = &roster{}
		for step, word := range strings.Fields(script) {
			id, settings := engine.EndpointID{byte(step % 3)}, engine.Settings{Status: engine.Active}
			for pattern := range strings.SplitSeq(word, ",") {
				settings.EventTypes = append(settings.EventTypes, engine.TypePattern(pattern))
			}
			delete(matching, id)
			if engine.ValidateTypePatterns("", settings.EventTypes) != nil {
				settings.Status = engine.Deleted
			} else if slices.ContainsFunc(settings.EventTypes, func(p engine.TypePattern) bool { return p.Matches(event.Type) }) {
				matching[id] = true
			}
			d.update(&eventstore.Event{Tenant: "acme", EndpointID: id, Settings: &settings})

			event.Position++
			found := map[engine.EndpointID]bool{}
			for s := range d.subscribed(event) {
				require.False(t, found[s.ID], "found twice")
				found[s.ID] = true
			}
			require.Equal(t, matching, found)
		}
	})
}
