// Package gcpolicy gives the baselines and the harness the room for garbage that Hookline gives itself.
package gcpolicy

import "os"

// BallastBytes must equal the value in cmd/hookline.
const BallastBytes = 48 << 20

var ballast []byte //nolint:unused // it only has to stay reachable

// Apply allocates the ballast, unless GOGC is set.
func Apply() {
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, BallastBytes)
	}
}
