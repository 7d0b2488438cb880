// Package engine holds Hookline's rules as pure code: what a valid message or
// endpoint is, which endpoints a message goes to, what is sent and how it is
// signed, what a receiver's answer means, and which delivery goes next.
//
// Nothing here reads a clock, draws a random number or does I/O. Time and
// jitter are arguments, so every rule can be driven from a seed.
//
// Start at [Machine], the state machine of one endpoint, and at [Judge], the
// table of receivers' answers. [Leases] is the machine of a node's leases;
// [DeferredLog] and [TaskQueue] are those of the router.
package engine
