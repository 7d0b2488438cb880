// Package pgtest gives tests real PostgreSQL, and ways to break it.
//
// [NewMigratedDatabase] and [NewDatabase] are the cheap and usual choices: a
// database on a server that the whole test process shares. [NewServer] is for tests
// that stop or crash the server, or fail over to a [Replica], and [NewProxy] for those that break the network to it.
//
// The servers are of the PostgreSQL that a private one would be, or of the one whose bin
// folder PGTEST_BIN names. [NewDatabaseOn] is for what only a certain version does.
//
// All servers live in one temporary folder. A watchdog process stops them and
// removes it when the test process ends, even by a panic, a timeout or kill -9.
// Nothing is synced to disk: data survives a crash of the server, not of the machine.
package pgtest
