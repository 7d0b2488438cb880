// Package rig runs what a benchmark measures, a private Postgres, near or
// far, and server processes. It writes endpoints in bulk, and reads the meters: processor
// time, memory, bytes written, profiles and exported spans. It needs Linux, for /proc.
//
// Everything listens on loopback or a Unix socket. A server is killed by the
// kernel if the harness dies.
package rig
