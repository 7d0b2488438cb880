// Package nodes is this process among the others on its database: its heartbeat and
// leases, the upgrade of the schema, the change of key, and whether the database is a restored copy.
//
// Claiming a lease raises its epoch under the lock of the log's head. Attempts and the
// router's steps are checked against the epoch under the same lock, so a new owner
// sees everything that the old one will ever write.
package nodes
