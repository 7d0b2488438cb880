// Package gcpolicy gives the baselines and the harness the garbage collector setting that Hookline gives itself.
package gcpolicy

import (
	"os"
	"runtime/debug"
)

// Percent must equal the value in cmd/hookline.
const Percent = 400

// Apply sets [Percent], unless GOGC is set.
func Apply() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(Percent)
	}
}
