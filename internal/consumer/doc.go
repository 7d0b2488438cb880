// Package consumer turns the records of brokers into messages.
//
// Nothing is lost. A page is acknowledged only when each of its records is a
// message, or is held in Postgres: parked, or waiting for its tenant's turn.
//
// Nothing is stored twice. Each message has an idempotency key, from the
// record's id or else from its place, and a source holds a place once.
//
// Order is kept. A tenant's records are published one run after the other, from
// the first that is not acknowledged, and a run that fails is tried again before
// any later one. While a tenant has records waiting, its new ones join them. That
// is looked up for each page, after all earlier pages have committed.
//
// None of this rests on there being one consumer. The lease only spares work: a
// node that has lost it, and goes on, repeats runs whose predecessors are all stored.
package consumer
