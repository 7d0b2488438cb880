// Benchmarks measures the real Hookline binary, with its default settings,
// beside its last release and two baselines, and says which targets it meets:
//
//	go run -C benchmarks .
//	go run -C benchmarks . --rows single,latency --rounds 1 --profile DIR
//
// A run is one row on one system. It gets a new server process, a new receiver
// and a new database on one private Postgres with fsync on. It creates its
// endpoints, warms up, forces a checkpoint and then measures.
// After the server has stopped, a missing, repeated, altered or wrongly signed
// delivery fails the run, and the command with it. A missed target does not.
//
// Each round goes through all rows, and each row through its systems, starting
// with a different one each round. Figures are medians over the rounds, and
// ratios are ratios of medians over the same rounds. Load, server and Postgres
// share the machine, so ratios carry over to other hardware better than figures do.
//
// On a virtual machine, other guests can halve a figure. A run is repeated if
// the kernel reports more than --max-stolen of its timed phase as stolen. The
// third try stands whatever it reports, and the table of costs shows the share.
//
// rows.go, scenarios.go, brokers.go, memory.go, lists.go and pages.go list the rows; workloads.go and neighbour.go have
// their methods, and the folder baseline has the relay and the queue. The harness needs Linux, and
// nats-server for the row nats.
package main
