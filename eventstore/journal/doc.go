// Package journal writes the log and follows it: admission, matching in the
// publisher, the appender, the cache of payloads, and the watermill subscription.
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
// After a failover, positions and numbers may be given out again. So whatever is derived
// from the log belongs to the view of one server, and is dropped when another answers.
package journal
