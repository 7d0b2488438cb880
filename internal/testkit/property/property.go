// Package property runs property tests from a fixed seed, so that they pass or fail alike on every run.
// -rapid.seed and -rapid.checks explore further.
package property

import (
	"flag"
	"sync"

	"pgregory.net/rapid"
)

var fixSeed = sync.OnceValue(func() error {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		return seed.Set("1")
	}
	return nil
})

// Check is rapid.Check with that seed.
func Check(tb rapid.TB, holds func(*rapid.T)) {
	tb.Helper()
	if err := fixSeed(); err != nil {
		tb.Fatal(err)
	}
	rapid.Check(tb, holds)
}
