// Package localpg runs a private PostgreSQL server inside a folder, so that
// Hookline works with nothing configured.
//
// The folder holds:
//
//	data/          the cluster; it appears by a rename once initdb has finished, and is never deleted
//	socket         a 0700 folder with the only socket, or a link to one when this path cannot hold a socket
//	owner.lock     held by the process that called Start
//	postgres.lock  held by every PostgreSQL process that Start began; names the postmaster
//	postgres.log   the server's log, beside that of the run before
//
// The server has no password and no TCP port: the socket's folder is the access control.
//
// The kernel releases both locks however their holders end, which is what makes
// a start after kill -9 safe. Holding owner.lock shows that whatever still
// holds postgres.lock is an orphan, to be stopped. Holding postgres.lock shows
// that the pid files of the last run are stale, even if the pid is in use again.
//
// PostgreSQL refuses to run as root, so root runs it as another account. On
// Linux that account reaches the folder through an inherited descriptor, and
// needs no rights on the folders above it.
package localpg
