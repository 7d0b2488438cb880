// Package faults breaks a running Hookline, and checks that its guarantees held.
//
// The tests run real binaries on a real Postgres under load, inject faults that
// are drawn from a seed, and write down a [History]: what producers were told,
// and what receivers saw. [Check] judges that alone. It imports nothing of the
// product and asks it nothing, so a fault in Hookline cannot hide itself.
//
// CONTRIBUTING.md has the method and the commands.
package faults
