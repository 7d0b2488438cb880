// Package e2e holds the tests that run the real binary on real Postgres, with
// the harness in internal/testkit/blackbox. Those named TestGuarantee... prove the
// guarantees that the documentation lists.
//
// No test sleeps to show that something does not happen. It waits for a later
// event that the forbidden one would have preceded, or for a state that rules it out.
package e2e
