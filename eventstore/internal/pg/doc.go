// Package pg is what the store's rooms share of Postgres: the connections and the
// turns at them, sessions, sealing, and the ways to run a query and to read its error.
//
// No session holds state or a named statement, so a transaction pooler may stand between.
package pg
