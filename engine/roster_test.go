package engine_test

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

// Each word of the script gives one of three endpoints, in turn, new patterns and, after each #, a channel. An invalid word deletes it.
func FuzzTheRosterFindsWhatPlainMatchingFinds(f *testing.F) {
	f.Add("a.b a.*,*.b,a.b * . a,a.*.c", "a.b")
	f.Add("a,a a.* *.*", "a")
	f.Add("a.*,a.*.c *.b.* a.b.c a", "a.b.c")
	f.Add("* * * . . a,* .", "a")
	f.Add("*#x#y a#y b#x a,*#z a#x#z * . a#x#x", "a#y#x")
	f.Add("*#x a", "a")
	f.Fuzz(func(t *testing.T, script, name string) {
		parts := strings.Split(name, "#")
		m := &engine.Message{Type: engine.MessageType(parts[0]), Channels: engine.NewChannels(parts[1:])}
		if m.Validate() != nil {
			return
		}
		var roster engine.Roster
		matching := map[engine.EndpointID]bool{}
		for step, word := range strings.Fields(script) {
			parts := strings.Split(word, "#")
			s := engine.Subscriber{ID: engine.EndpointID{byte(step % 3)}, Channels: engine.NewChannels(parts[1:])}
			shares := len(s.Channels) == 0 || slices.ContainsFunc(s.Channels, func(c engine.Channel) bool { return slices.Contains(m.Channels, c) })
			for pattern := range strings.SplitSeq(parts[0], ",") {
				s.EventTypes = append(s.EventTypes, engine.TypePattern(pattern))
			}
			delete(matching, s.ID)
			if engine.ValidateTypePatterns("", s.EventTypes) != nil {
				roster.Remove(s.ID)
			} else if roster.Set(s); shares && slices.ContainsFunc(s.EventTypes, func(p engine.TypePattern) bool { return p.Matches(m.Type) }) {
				matching[s.ID] = true
			}
			matches, _ := roster.Match(nil, m.Topic(), nil)
			found := map[engine.EndpointID]bool{}
			for _, match := range matches {
				require.False(t, found[match.Endpoint], "found twice")
				found[match.Endpoint] = true
			}
			require.Equal(t, matching, found)
			candidates, _ := roster.Candidates(m.Topic())
			require.GreaterOrEqual(t, candidates, len(found))
		}
		for id := range byte(3) {
			roster.Remove(engine.EndpointID{id})
		}
		require.Zero(t, roster.Size())
	})
}

func TestOtherChannelsEndpointsCostAMessageNothing(t *testing.T) {
	var roster engine.Roster
	for id := range byte(200) {
		roster.Set(engine.Subscriber{ID: engine.EndpointID{id}, EventTypes: []engine.TypePattern{"*"}, Channels: engine.Channels{engine.Channel(strconv.Itoa(int(id)))}})
	}
	subscribers, _ := roster.Candidates(engine.Topic{Type: "a", Channels: engine.Channels{"7"}})
	require.Equal(t, 1, subscribers)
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
