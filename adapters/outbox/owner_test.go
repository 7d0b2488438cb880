package outbox

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const publishOne = `SELECT hookline_outbox.publish('acme', 'a', '1');`

func (f *fixture) requireRefused(why error) {
	f.t.Helper()
	_, err := f.pass(f.t.Context())
	require.ErrorIs(f.t, err, why)
	require.ErrorIs(f.t, f.outbox.Check(f.t.Context(), f.log), why)
}

func TestTheFirstInstallationToComeKeepsTheOutboxUntilAnotherAdoptsIt(t *testing.T) {
	for name, install := range map[string]func(*fixture){"present": func(f *fixture) { f.install() }, "released": func(f *fixture) { f.installReleased() }} {
		t.Run(name, func(t *testing.T) {
			onEachServer(t, func(first *fixture) {
				t := first.t
				install(first)
				second := connect(t, first.config)
				require.NoError(t, second.outbox.Check(t.Context(), second.log), "looking takes nothing")
				require.Empty(t, first.drain())
				first.run(`BEGIN;` + publishOne + `ROLLBACK;` + publishOne)
				second.requireRefused(errForeign)
				require.Len(t, first.drain(), 1)

				first.run(publishOne)
				require.NoError(t, second.outbox.Adopt(t.Context(), second.log))
				worked, err := first.move(t.Context(), []string{}) // a pass that had looked before the move
				require.NoError(t, err)
				require.False(t, worked)
				first.requireRefused(errForeign)
				require.Len(t, second.drain(), 1)
			})
		})
	}
}

func TestAnOutboxThatCannotBeMarkedStaysWithWhoeverDrainedIt(t *testing.T) {
	underRelease(t, func(owner, first *fixture) {
		t := first.t
		second := connect(t, first.config)
		require.Empty(t, second.drain())
		owner.run(publishOne)
		require.Len(t, first.drain(), 1)
		owner.run(publishOne)
		worked, err := second.move(t.Context(), []string{}) // a pass that had looked while the outbox was nobody's
		require.NoError(t, err)
		require.False(t, worked)
		second.requireRefused(errMaybeForeign)
		require.ErrorIs(t, second.outbox.Adopt(t.Context(), second.log), errUnmarkable)
		require.Len(t, first.drain(), 2)

		// A renewal, which names no role, does not open it to a newcomer, and lets its installation mark it.
		owner.install()
		owner.run(publishOne)
		second.requireRefused(errMaybeForeign)
		first.survey(t.Context())
		require.Len(t, first.drain(), 3)
		second.requireRefused(errForeign)
		require.NoError(t, second.outbox.Adopt(t.Context(), second.log))
		first.requireRefused(errForeign)
	})
}

func TestAnOldOutboxWhoseFirstRowWasRolledBackIsStillNobodys(t *testing.T) {
	onEachServer(t, func(f *fixture) {
		t := f.t
		f.installReleased()
		f.run(`BEGIN;` + publishOne + `ROLLBACK;` + publishOne)
		require.NoError(t, f.app.Close(t.Context())) // which has it report its statistics
		require.Eventually(t, func() bool { return f.outbox.Check(t.Context(), f.log) == nil }, time.Minute, 10*time.Millisecond)
		require.Len(t, f.drain(), 1)
	})
}

func TestASchemaWithoutItsDataSaysHowToMendIt(t *testing.T) {
	withOutbox(t, func(f *fixture) {
		t := f.t
		f.run(`DELETE FROM hookline_outbox.identity;` + publishOne)
		_, err := f.pass(t.Context())
		require.ErrorContains(t, err, "apply the output of `hookline outbox sql`")
		f.install()
		require.Len(t, f.drain(), 1)
	})
}
