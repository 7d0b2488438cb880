// Package mesh is a node's part in Proto.Actor's cluster. It says where each
// partition belongs, carries wake-ups, and asks other nodes what they are sending.
//
// Nothing here is needed for safety. Placement only says which leases a node
// asks for, and a wake-up that is lost is made up for by polling.
//
// Members come from Postgres alone: the lease loop passes on the nodes that each
// heartbeat returns. The library's gossip stays off, because it bans for good a
// member that it cannot hear, and nodes that are cut off from each other would
// then disagree about placement. The library also bans the id of a member that
// has left, so Postgres gives a node a new one whenever it returns.
//
// The library's queues have no bound, so what is sent has one: a link has one
// wake-up unanswered at most, and gathers what comes meanwhile into the next.
//
// Both ends of a connection prove that they hold an encryption key, and a gate
// lets nothing but this package's notes through to the library.
package mesh
