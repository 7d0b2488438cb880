package failures_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/failures"
)

var errBroken = errors.New("broken")

func newBoard() (*failures.Board, *strings.Builder) {
	var log strings.Builder
	return failures.NewBoard(slog.New(slog.NewTextHandler(&log, nil))), &log
}

func eachSecond(seconds int, do func()) {
	for range seconds {
		do()
		time.Sleep(time.Second)
	}
}

func TestWorkThatFailsNowAndThenIsNotFailing(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		board, log := newBoard()
		board.Report(failures.Statistics, errBroken)
		for range 10 {
			eachSecond(4, func() { board.Report(failures.Retention, errBroken) })
			require.Empty(t, board.Failing())
			board.Report(failures.Retention, nil)
		}
		require.Empty(t, log.String())
	})
}

func TestOneTenantsSuccessDoesNotHideAnothersFailure(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		board, log := newBoard()
		eachSecond(401, func() {
			board.ReportFor(failures.Routing, "a", errBroken)
			board.ReportFor(failures.Routing, "b", nil)
		})
		require.Equal(t, []failures.Failure{{Work: failures.Routing, Subject: "a", For: 400 * time.Second, Err: errBroken}}, board.Failing())
		require.Equal(t, 2, strings.Count(log.String(), "cannot route"), "once, and one reminder")
		board.ReportFor(failures.Routing, "a", nil)
		require.Empty(t, board.Failing())
		require.Contains(t, log.String(), "succeeds again")
	})
}

func TestWorkThatHasEndedFailsNoMore(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		board, log := newBoard()
		eachSecond(10, func() {
			board.Report(failures.Retention, errBroken)
			board.ReportFor(failures.Endpoint, "moved", errBroken)
		})
		board.Report(failures.Retention, context.Canceled)
		require.Len(t, board.Failing(), 1)
		time.Sleep(2 * time.Minute)
		require.Empty(t, board.Failing())
		require.NotContains(t, log.String(), "succeeds again")
	})
}

func TestALeaseIsLoggedAtOnceAndForEachNewCause(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		board, log := newBoard()
		for _, cause := range []string{"away: 1", "away: 2", "read-only"} {
			board.Report(failures.Lease, errors.New(cause))
		}
		require.Equal(t, 2, strings.Count(log.String(), "cannot renew the lease"))
	})
}
