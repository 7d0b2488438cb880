// Package query reads: endpoints, messages, deliveries, replays, history, statistics and gauges.
//
// It writes nothing. A read that shows deliveries waits briefly for the router, so
// that a caller sees the effects of what it has just published.
package query
