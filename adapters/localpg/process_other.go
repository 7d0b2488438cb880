//go:build !linux

package localpg

import "syscall"

// endWithParent has no kernel support here: an orphan runs until the next Start stops it.
func endWithParent(*syscall.SysProcAttr) {}
