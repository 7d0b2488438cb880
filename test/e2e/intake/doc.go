// Package intake tests the ways in beside the API, through the real binary: the
// SQL outbox, inbound sources, doctor, and the runbook's commands as written.
package intake
