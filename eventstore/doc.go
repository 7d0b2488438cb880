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
// Verdicts are numbered without gaps under the same lock, and their deliveries
// commit with them. An append takes its publishers' matches only if they are
// current and nothing of the tenant waits; the rest it defers to the router. So
// each endpoint's deliveries are stored in the order of the log.
//
// An attempt, and a step of the router, carries the epoch of its lease, which is
// checked under the head's lock. Claiming a lease takes the same lock, so a new owner sees everything
// that the old one will ever write.
//
// Removal, by age or with a tenant, keeps to one rule: after each step the
// projections equal the fold of the facts that remain. Verify checks just that.
package eventstore
