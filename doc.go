// Package hookline runs Hookline, a webhook delivery engine, inside a Go program.
package hookline
