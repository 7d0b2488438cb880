// Package rig runs what a benchmark measures, a private Postgres and server
// processes, and reads their meters: processor time, memory, bytes written,
// profiles and exported spans. It needs Linux, for /proc.
//
// Everything listens on loopback or a Unix socket. A server is killed by the
// kernel if the harness dies.
package rig
