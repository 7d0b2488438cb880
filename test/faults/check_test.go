package faults

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCheckDrawsTheLineWhereTheGuaranteesDo(t *testing.T) {
	messages := []Message{
		{ID: "a", OrderingKey: "x", Sent: 1, Accepted: 2},
		{ID: "b", OrderingKey: "y", Sent: 3, Accepted: 6}, // b and c were published at the same time
		{ID: "c", OrderingKey: "x", Sent: 4, Accepted: 5},
		{ID: "d", Sent: 7, Accepted: 8}, // d and e are a batch
		{ID: "e", Sent: 7, Accepted: 8, Index: 1},
		{ID: "z", Tenant: "other", Sent: 9, Accepted: 10},
	}
	crash, restart := []Episode{{Began: 11}}, []Episode{{Began: 11}, {Began: 12, Graceful: true}}
	for name, c := range map[string]struct {
		ordering Ordering
		received string
		episodes []Episode
		broken   []Guarantee
	}{
		"in order":                      {Strict, "abcde", nil, nil},
		"concurrent ones swapped":       {Strict, "acbde", nil, nil},
		"consecutive ones swapped":      {Strict, "bacde", nil, []Guarantee{OrderKept}},
		"a batch's swapped":             {Strict, "abced", nil, []Guarantee{OrderKept}},
		"different keys swapped":        {ByKey, "edbac", nil, nil},
		"one key's swapped":             {ByKey, "cbade", nil, []Guarantee{OrderKept}},
		"no order promised":             {BestEffort, "edcba", nil, nil},
		"one missing":                   {Strict, "abde", nil, []Guarantee{NothingMissing}},
		"another tenant's":              {Strict, "abcdez", nil, []Guarantee{NothingInvented}},
		"repeats at the bound":          {Strict, "abcde" + strings.Repeat("a", 65), crash, nil},
		"repeats over the bound":        {Strict, "abcde" + strings.Repeat("a", 66), crash, []Guarantee{RepeatsBounded}},
		"a repeat without a fault":      {Strict, "abcdea", nil, []Guarantee{RepeatsBounded}},
		"a repeat in a graceful change": {Strict, "abcdea", restart, []Guarantee{RepeatsBounded}},
	} {
		endpoint := Endpoint{Ordering: c.ordering, MaxInFlight: 1}
		for i, id := range c.received {
			endpoint.Receipts = append(endpoint.Receipts, Receipt{ID: string(id), At: Tick(20 + i)})
		}
		report := Check(History{Messages: messages, Endpoints: []Endpoint{endpoint}, Episodes: c.episodes})
		require.Equal(t, c.broken, slices.Collect(maps.Keys(report.Violations)), name)
	}
}
