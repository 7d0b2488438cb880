// Package outbox publishes a message from inside a transaction of your own
// PostgreSQL database, so that it is sent if the transaction commits, and not otherwise.
//
// Apply the output of `hookline outbox sql --grant ROLE` to that database once,
// and give Hookline its address as HOOKLINE_OUTBOX_URL.
package outbox
