package pgtest

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/hookline/hookline/internal/testkit/pgbin"
)

// parallelTests replaces the default of one test per core: tests with a server mostly wait.
const parallelTests = "8"

// Main runs the tests, clears away their servers and exits. Call it from TestMain.
func Main(m interface{ Run() int }) {
	_ = flag.Set("test.parallel", parallelTests) // The command line is parsed later, and wins.
	pgbin.PutOnPath()
	code := m.Run()
	if err := errors.Join(abortShared(), scratch.remove()); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		code = max(code, 1)
	}
	os.Exit(code)
}

// SkipOutsideCI ends a test that lacks a program. Where CI is set, that is a failure.
func SkipOutsideCI(tb testing.TB, lack string) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatal(lack)
	}
	tb.Skip(lack)
}
