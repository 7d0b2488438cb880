package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestALoadStartsBehindWhatALaneHasEndedUnlessDeliveriesMayHaveComeBack(t *testing.T) {
	for _, rewound := range []bool{false, true} {
		e, store, now := &Endpoint{Settings: DefaultSettings()}, &modelStore{}, time.Now()
		e.Ordering = ByKey
		for n := range Position(busyLane) {
			store.insert(Delivery{Place: Place{n + 10, n + 10}, Lane: 7})
		}
		m := NewMachine(e, 0, now)
		m.Loaded(store.load(m.NextLoad(now)))
		var sent []Place
		for m.CanStart(now) {
			d := m.Start(now)
			m.Finish(Attempt{Delivery: d, StartedAt: now, Answer: Answer{StatusCode: 200}}, 0)
			sent = append(sent, d.Place)
		}
		want := map[Lane]Place{7: sent[busyLane-1]}
		if rewound { // as for a catch-up, which reopens earlier ones
			m.Rewind()
			want = nil
		}
		for _, place := range sent {
			m.Committed(place)
		}
		m.Wake()
		require.Equal(t, want, m.NextLoad(now).Ended)
	}
}
