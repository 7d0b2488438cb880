// Package pg is what the store's rooms share of Postgres: the connections and the
// turns at them, sessions, sealing, and the ways to run a query and to read its error.
//
// Each kind of work has a [Lane] with a share of the node's connections. Where Postgres has room
// for fewer, the shares shrink, the API's most, and a lane borrows whichever connection is idle.
//
// No session holds state or a named statement, so a transaction pooler may stand between.
package pg
