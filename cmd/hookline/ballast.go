package main

import "golang.org/x/sys/unix"

const ballastBytes = 48 << 20

// newBallast returns memory that is never used, so it takes up none. The collector counts it, and leaves a small heap
// that much more room between its runs. A higher GOGC would also multiply a heap that overload has made large.
func newBallast() []byte {
	ballast := make([]byte, ballastBytes)
	// Go has cleared it, and so made it resident, if it begins where garbage has been.
	_ = unix.Madvise(ballast, unix.MADV_DONTNEED) // only advice
	return ballast
}
