package outbox

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

func TestABusyTenantHoldsBackNoOtherAndKeepsItsOrder(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		f.run(`SELECT hookline_outbox.publish(CASE WHEN n % 600 = 0 THEN 'quiet' ELSE 'busy' END, 'a', n::text) FROM generate_series(1, 1300) n`)
		f.answer = func(messages []*engine.Message) error {
			if messages[0].Tenant == "busy" {
				return ErrBusy
			}
			return nil
		}
		require.Equal(t, []string{"600", "1200"}, f.drain())
		f.answer = nil
		clear(f.held)
		require.Len(t, f.drain(), 1300)
		require.True(t, slices.IsSortedFunc(f.stored[2:], func(a, b engine.Message) int { return a.Timestamp.Compare(b.Timestamp) }))
		require.Empty(t, f.reasons())
	})
}

func TestNothingPassesARowThatCouldNotBeStored(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		f.run(`SELECT hookline_outbox.publish('acme', 'a', n::text) FROM generate_series(1, 8) n`)
		f.answer = func(messages []*engine.Message) error {
			holds := func(data string) bool {
				return slices.ContainsFunc(messages, func(m *engine.Message) bool { return string(m.Data) == data })
			}
			switch {
			case holds("2"):
				return &RefusedError{Reason: "refused"}
			case holds("3"):
				return ErrBusy
			default:
				return nil
			}
		}
		require.Equal(t, []string{"1"}, f.drain())
		f.answer = nil
		clear(f.held)
		require.Equal(t, strings.Fields("1 3 4 5 6 7 8"), f.drain())
		require.Equal(t, []string{"refused"}, f.reasons())
	})
}

func TestAPassIsBoundedInBytes(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		f.run(`SELECT hookline_outbox.publish('acme', 'a', to_json(repeat('x', (1 << 20) - 2))) FROM generate_series(1, 9)`)
		_, err := f.pass(t.Context())
		require.NoError(t, err)
		require.Equal(t, passBytes>>20, len(f.stored)) //nolint:testifylint // Len would print them.
	})
}

func TestTextWithoutAUTF8FormIsParkedAlone(t *testing.T) {
	onEachServer(t, func(server *fixture) {
		t := server.t
		for encoding, good := range map[string]string{"SQL_ASCII": `\303\251`, "WIN1252": `\351`} {
			config := server.config.Copy()
			config.Database += "_" + strings.ToLower(encoding)
			server.run(`CREATE DATABASE ` + config.Database + ` TEMPLATE template0 LOCALE 'C' ENCODING '` + encoding + `'`)
			f := connect(t, config)
			f.install()
			f.run(`SELECT hookline_outbox.publish('acme', 'a', E'"\201"'), hookline_outbox.publish('acme', 'a', '1', E'\201'),
			hookline_outbox.publish('acme', 'a', E'"` + good + `"')`)
			require.Equal(t, []string{`"é"`}, f.drain())
			require.Equal(t, []string{"data: use valid UTF-8", "idempotency_key: use valid UTF-8"}, f.reasons())
		}
	})
}

func TestAMessagesIDIsAVersion7UUIDOfItsRow(t *testing.T) {
	created, random := time.UnixMicro(1_800_000_000_123_999), uuid.New()
	id := messageID(created, random)
	require.Equal(t, uuid.Version(7), uuid.UUID(id).Version())
	require.Equal(t, created.UnixMilli(), time.Unix(uuid.UUID(id).Time().UnixTime()).UnixMilli())
	require.NotEqual(t, id, messageID(created, uuid.New()))
	require.Less(t, messageID(created.Add(-time.Microsecond), uuid.Max).String(), id.String())
	require.Less(t, id.String(), messageID(created.Add(time.Microsecond), uuid.Nil).String())
}

func TestARefusalOfAllRowsParksThemAtOnceAndTheyCanBeChosenByTenant(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		f.run(`SELECT hookline_outbox.publish(tenant, 'a', '1') FROM unnest('{gone, gone, left, here, gone}'::text[]) AS tenant`)
		asked := 0
		f.answer = func(messages []*engine.Message) error {
			if asked++; messages[0].Tenant != "here" {
				return &RefusedError{Reason: "deleted", All: true}
			}
			return nil
		}
		require.Len(t, f.drain(), 1)
		require.Equal(t, 3, asked)
		changed, err := f.outbox.ChangeParked(t.Context(), engine.ParkedChange{Action: engine.DiscardParked, Tenant: "gone"}, nil)
		require.NoError(t, err)
		require.Equal(t, engine.ParkedResult{Done: 3}, changed)
		require.Equal(t, []string{"deleted"}, f.reasons())
	})
}
