// Package pgtest gives tests real PostgreSQL, and ways to break it.
//
// [NewDatabase] is the cheap and usual choice: an empty database on a server
// that the whole test process shares. [NewServer] is for tests that stop or
// crash the server, and [NewProxy] for those that break the network to it.
//
// All servers live in one temporary folder. A watchdog process stops them and
// removes it when the test process ends, even by a panic, a timeout or kill -9.
// Nothing is synced to disk: data survives a crash of the server, not of the machine.
package pgtest
