// Package control changes what the log governs: endpoints, their backlogs, replays and tenants.
//
// Each change is read, decided and appended for the version that was read. The append
// refuses it if another came between, and it is decided again; nobody holds a lock.
package control
