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

func TestCheckExcusesOnlyWhatAFailoverTook(t *testing.T) {
	failover := []Episode{{Began: 3, Loss: Loss{From: 4, To: 10}}}
	for name, c := range map[string]struct {
		message Message
		// received are ids, which all come with the message's data.
		received string
		broken   []Guarantee
	}{
		"lost":                              {Message{Sent: 5, Accepted: 6, Lost: true}, "", nil},
		"lost, and sent before that":        {Message{Sent: 5, Accepted: 6, Lost: true}, "a", nil},
		"lost, with its 202 on the way":     {Message{Sent: 9, Accepted: 11, Lost: true}, "", nil},
		"on the replica after all":          {Message{Sent: 5, Accepted: 6}, "", []Guarantee{NothingMissing}},
		"gone, though replicated":           {Message{Sent: 1, Accepted: 2, Lost: true}, "", []Guarantee{NothingMissing}},
		"gone, though sent afterwards":      {Message{Sent: 11, Accepted: 12, Lost: true}, "", []Guarantee{NothingMissing}},
		"stored on both sides":              {Message{Sent: 9, Accepted: 11}, "xa", nil},
		"stored twice afterwards":           {Message{Sent: 11, Accepted: 12}, "xa", []Guarantee{NothingInvented}},
		"repeats at the failover's bound":   {Message{Sent: 1, Accepted: 2}, strings.Repeat("a", 131), nil},
		"repeats over the failover's bound": {Message{Sent: 1, Accepted: 2}, strings.Repeat("a", 132), []Guarantee{RepeatsBounded}},
	} {
		c.message.ID = "a"
		endpoint := Endpoint{MaxInFlight: 1}
		for i, id := range c.received {
			endpoint.Receipts = append(endpoint.Receipts, Receipt{ID: string(id), At: Tick(20 + i)})
		}
		report := Check(History{Messages: []Message{c.message}, Endpoints: []Endpoint{endpoint}, Episodes: failover})
		require.Equal(t, c.broken, slices.Collect(maps.Keys(report.Violations)), name)
	}
}

func TestCheckAllowsAnOldURLOnlyForEarlierMessages(t *testing.T) {
	for sent, broken := range map[Tick][]Guarantee{1: nil, 3: {ChangesHold}} {
		endpoint := Endpoint{Moves: []Tick{2}, Receipts: []Receipt{{ID: "a", At: 5}}}
		report := Check(History{Messages: []Message{{ID: "a", Sent: sent, Accepted: 4}}, Endpoints: []Endpoint{endpoint}})
		require.Equal(t, broken, slices.Collect(maps.Keys(report.Violations)), sent)
	}
}
