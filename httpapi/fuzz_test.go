package httpapi

import (
	"encoding/binary"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/service"
	"github.com/hookline/hookline/internal/testkit/property"
)

// requireRefusal requires an error that the client gets as its own fault, not as a 500.
func requireRefusal(t *testing.T, err error) {
	t.Helper()
	p := refusalFor(err)
	require.NotNil(t, p, err)
	require.Less(t, p.Status, http.StatusInternalServerError)
}

func FuzzRequests(f *testing.F) {
	property.Fuzz(f, aPatchIsRefusedOrLeavesAUsableEndpoint, aCursorHasOneSpelling, timesIncludeRFC3339)
}

func aPatchIsRefusedOrLeavesAUsableEndpoint(f *testing.F) property.Oracle {
	f.Helper()
	for _, seed := range []string{
		`{}`, `{"url":"https://********@example.com/b","headers":{"x-key":"********","New":"v"}}`, `{"headers":null,"metadata":null}`,
		`{"metadata":{"a":{"b":null},"c":[1,null],"":1e999}}`, `{"retry":{"schedule":["10ms",null]},"breaker":null}`, `{"format":"slack"}`,
		`{"ordering":"key","max_in_flight":3,"rate_limit":0.5,"status":"paused"}`, `{"signature":"ed25519","secret":"sixteen characters"}`,
		`{"legacy_signature":{"header":"X-Sig"},"event_types":["a.*"],"filter":"message.data.n > 1"}`, `{"name":"\ud800"}`, `{"id":1,"id":2}`,
	} {
		f.Add(seed)
	}
	defaults, err := service.ParseEndpointDefaults(nil)
	require.NoError(f, err)
	return func(t *testing.T, text string) {
		t.Helper()
		if !utf8.ValidString(text) {
			return
		}
		e, err := defaults.NewEndpoint(
			creation([]byte(`{"url":"https://u:p@example.com/a","headers":{"X-Key":"k"},"metadata":{"a":{"b":1},"c":null}}`)), catalog.Call{})
		require.NoError(t, err)
		if _, err := defaults.Change(e, patch([]byte(text)), catalog.Call{}); err != nil {
			requireRefusal(t, err)
			return
		}
		_, err = engine.NewTarget(e)
		require.NoError(t, err)

		settings, address, headers, secret := e.Settings, e.URL, e.Headers, string(e.Secret)
		_, err = defaults.Change(e, patch([]byte(`{}`)), catalog.Call{})
		require.NoError(t, err)
		require.Equal(t, []any{settings, headers, secret}, []any{e.Settings, e.Headers, string(e.Secret)}, "an empty patch changes nothing")
		require.Equal(t, address, e.URL)
	}
}

func aCursorHasOneSpelling(f *testing.F) property.Oracle {
	f.Helper()
	f.Add(formatCursor(engine.Cursor{Major: 7, Minor: 9}))
	f.Add("AAAA\n=")
	return func(t *testing.T, text string) {
		t.Helper()
		if paging, err := parsePaging(param.Paging{Cursor: text}); err != nil {
			requireRefusal(t, err)
		} else if text != "" {
			require.Equal(t, text, formatCursor(paging.After))
		}
		var numbers [16]byte
		copy(numbers[:], text)
		cursor := engine.Cursor{Major: int64(binary.BigEndian.Uint64(numbers[:])), Minor: int64(binary.BigEndian.Uint64(numbers[8:]))}
		paging, err := parsePaging(param.Paging{Cursor: formatCursor(cursor)})
		require.Equal(t, cursor.Major >= 0, err == nil)
		require.Equal(t, cursor, paging.After)
	}
}

func timesIncludeRFC3339(f *testing.F) property.Oracle {
	f.Helper()
	for _, seed := range []string{"2030-01-31T09:00:00Z", "2030-01-31t09:00:00.5z", "2030-01-31 09:00:00+0100", "2030-01-31T09:00:00+01:00", "2030-01-31", " "} {
		f.Add(seed)
	}
	return func(t *testing.T, text string) {
		t.Helper()
		got, err := queryTime("since", text)
		if err != nil {
			requireRefusal(t, err)
		}
		want, strictErr := time.Parse(time.RFC3339, text)
		if strictErr != nil {
			return
		}
		require.True(t, err == nil && got.Equal(want), got)
		for _, typed := range []string{strings.ToLower(text), strings.Replace(text, "T", " ", 1), strings.Replace(text, "+", " ", 1)} {
			got, err := queryTime("since", typed)
			require.True(t, err == nil && got.Equal(want), "%q reads as %s", typed, got)
		}
	}
}
