// Package eventstore owns Postgres: the event log, what lies beside it, the
// projections, the leases and the watermill subscription. All SQL is here or
// in the functions that package migrations installs.
//
// It is safe for four reasons.
//
// An append locks the log's head and draws its positions in one statement, so
// positions are in commit order and no stalled client holds the lock.
//
// Whatever is appended has its identity before it queues: a message and a
// change have an id, an attempt has its number. Appending again after a lost
// reply therefore changes nothing.
//
// The router's verdicts are numbered without gaps, and a verdict's deliveries
// commit with it, so of two routers only one can route any stretch of the log.
//
// An attempt carries the epoch of its lease, which is checked under the head's
// lock. Claiming a lease takes the same lock, so a new owner sees everything
// that the old one will ever write.
//
// Removal, by age or with a tenant, keeps to one rule: after each step the
// projections equal the fold of the facts that remain. Verify checks just that.
package eventstore
