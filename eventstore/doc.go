// Package eventstore owns Postgres. [Open] returns its rooms, each a package that
// says what it is for and why it is safe. All SQL is in those, or in the functions
// that package migrations installs.
package eventstore
