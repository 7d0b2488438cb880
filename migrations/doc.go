// Package migrations holds the database schema, and upgrades it while older nodes keep running.
//
//	NNNN_name.sql           tables, columns, indexes and types. The last number is the schema's version.
//	contract/NNNN_name.sql  what a node older than NNNN could not live with: drops, and changes to stored data
//	functions/name.sql      the current text of each SQL function
//
// A released numbered file is never edited. A release that changes a function,
// or stores anything that the release before would misread, adds a migration,
// so that its nodes have a higher version.
//
// An upgrade has three steps.
//
// Expand, in [Apply], only adds: the migrations, and the functions whose
// signature is new. An older node's functions never change under it.
//
// Wait: while an older node runs, a newer one takes no lease. It reads and
// publishes, with the older text of any function whose signature is the same,
// and refuses other changes.
//
// Contract, in [Finish], follows when the last older node has gone. A trigger
// on the tables refuses such nodes from then on. Then one transaction runs the
// contract scripts, replaces every function and drops its other overloads. To
// remove a function, delete its file and drop it in a contract script. To
// change what one returns, change its arguments too.
//
// A lock that is held or awaited for long would lapse an older node's lease. So
// a migration waits half a second for each lock, and is tried again if it does
// not get one. An index on a large table is built CONCURRENTLY, in a file marked
// NO TRANSACTION that can run twice: drop the index if it exists, then create it.
//
// Each table has a primary key or another replica identity: under a publication
// FOR ALL TABLES, Postgres refuses to update or delete without one.
//
// The functions' plans are made once per connection, often while the tables
// are empty, so only the index plan must be possible. Each table is reached
// through a LATERAL subquery or a whole key, never a join, with sequential
// scans off. Where two indexes could serve, ORDER BY names the columns of the
// right one, and sorting is off.
package migrations
