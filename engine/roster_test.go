package engine_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

// Each word of the script gives one of three endpoints, in turn, new patterns. An invalid word deletes it.
func FuzzTheRosterFindsWhatPlainMatchingFinds(f *testing.F) {
	f.Add("a.b a.*,*.b,a.b * . a,a.*.c", "a.b")
	f.Add("a,a a.* *.*", "a")
	f.Add("a.*,a.*.c *.b.* a.b.c a", "a.b.c")
	f.Add("* * * . . a,* .", "a")
	f.Fuzz(func(t *testing.T, script, name string) {
		messageType := engine.MessageType(name)
		if (&engine.Message{Type: messageType}).Validate() != nil {
			return
		}
		var roster engine.Roster
		matching := map[engine.EndpointID]bool{}
		for step, word := range strings.Fields(script) {
			s := engine.Subscriber{ID: engine.EndpointID{byte(step % 3)}}
			for pattern := range strings.SplitSeq(word, ",") {
				s.EventTypes = append(s.EventTypes, engine.TypePattern(pattern))
			}
			delete(matching, s.ID)
			if engine.ValidateTypePatterns("", s.EventTypes) != nil {
				roster.Remove(s.ID)
			} else if roster.Set(s); slices.ContainsFunc(s.EventTypes, func(p engine.TypePattern) bool { return p.Matches(messageType) }) {
				matching[s.ID] = true
			}
			matches, _ := roster.Match(nil, engine.Topic{Type: messageType}, nil)
			found := map[engine.EndpointID]bool{}
			for _, match := range matches {
				require.False(t, found[match.Endpoint], "found twice")
				found[match.Endpoint] = true
			}
			require.Equal(t, matching, found)
			candidates, _ := roster.Candidates(messageType)
			require.GreaterOrEqual(t, candidates, len(found))
		}
		for id := range byte(3) {
			roster.Remove(engine.EndpointID{id})
		}
		require.Zero(t, roster.Size())
	})
}

func TestAFiltersResultDecidesTheMatch(t *testing.T) {
	results := map[string]error{"missing": engine.ErrMissingField, "broken": errors.New("wrong type"), "costly": engine.ErrOverBudget}
	filter := func(source string) (bool, error) { return source == "yes", results[source] }
	var roster engine.Roster
	for id, source := range []string{"", "yes", "no", "missing", "broken"} {
		roster.Set(engine.Subscriber{ID: engine.EndpointID{byte(id)}, EventTypes: []engine.TypePattern{"*"}, Filter: source})
	}
	matches, complete := roster.Match(nil, engine.Topic{Type: "a"}, filter)
	require.True(t, complete)
	require.Equal(t, []engine.Match{
		{Endpoint: engine.EndpointID{0}, Delivers: true}, {Endpoint: engine.EndpointID{1}, Delivers: true},
		{Endpoint: engine.EndpointID{3}, Erred: true}, {Endpoint: engine.EndpointID{4}, Delivers: true, Erred: true},
	}, matches)

	roster.Set(engine.Subscriber{ID: engine.EndpointID{2}, EventTypes: []engine.TypePattern{"*"}, Filter: "costly"})
	_, complete = roster.Match(nil, engine.Topic{Type: "a"}, filter)
	require.False(t, complete)
}
