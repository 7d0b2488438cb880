// Package catalog keeps the plain records, which are no part of the log: tokens,
// dashboard sessions, sources, event types, the claims of idempotent requests, and notes on outbox rows.
//
// A [Call] says who makes a change and on what conditions, here and in package control.
package catalog
