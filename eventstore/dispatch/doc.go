// Package dispatch is the store as delivery needs it: the router's steps through
// deferred messages and tasks, and the windows of the backlog that actors read.
//
// The rules are engine's; here they get their reads and writes. Each step is one
// statement that carries the epoch of the router's lease and says where it began, so
// a step that has been overtaken stores nothing.
package dispatch
