// Package actors delivers. It feeds package engine and carries out what that decides.
//
//	verdicts ─► watermill ─► hints ─► supervisor ─► endpoint actor ─► attempt ─► HTTP
//
// Most messages get their deliveries as they are appended. The router gives the
// rest theirs, with a goroutine for each tenant. Each partition of the endpoints
// has a Proto.Actor supervisor, which spawns an actor for an endpoint that has
// work and stops it when it has had none for a while. The actor drives an
// [engine.Machine]; it never blocks, and does its I/O in goroutines that
// report back to its mailbox.
//
// Postgres holds all that matters. A hint only saves a read, so an actor that
// panics is replaced by one that reloads, once the old one's requests have
// ended and its outcomes are stored.
//
// All of it runs under leases, which the lease loop renews as [engine.Leases] says. An
// ownership is the work under one. Its requests are cancelled before the lease can run out,
// and when Postgres is replaced. Its outcomes are refused once the lease has another epoch,
// unless the endpoint was busy as the lease was handed over: such a one moves when it is done.
package actors
