// Package overload tests that the real binary stays within its bounds of memory
// and sockets, and that one tenant's excess does not shut out another.
package overload
