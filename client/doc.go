// Package client calls Hookline's REST API, over HTTP or in process. It has a
// method for each operation of /openapi.json, under the operation's name.
//
// # Errors
//
// A refusal is an [*api.Problem]: test its code with errors.Is(err, api.CodeNotFound), or get it with errors.As.
// After any other error, and after a Status of 500 or more, a write may have been stored.
//
// # Retries
//
// A call is sent again after a 429, and when no connection could be made, since nothing
// has happened then. After a 502, 503 or 504 or a broken connection it is sent again only if
// that cannot repeat its effect:
//
//   - Reads and dry runs have none.
//   - Publishing, creating, starting a replay and rotating a secret carry an idempotency key.
//     The client makes one up unless you give it. Give your own if you may repeat the call yourself.
//   - Updates, deletions, test requests and ReceiveWebhook return the error.
//
// The client waits at least as long as Retry-After asks, and gives up at the end of
// [Options.RetryFor] or of the context.
package client
