package sender

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"
)

// socket is a TCP connection with two more ways to read.
type socket struct {
	net.Conn
	raw syscall.RawConn
	// handshake, while it is set, takes over the reads.
	handshake *handshake
	// impatient reads do not wait. A past deadline would not do: Go then does not ask the kernel at all.
	impatient bool
}

func newSocket(dialled net.Conn) (*socket, error) {
	raw, err := dialled.(syscall.Conn).SyscallConn()
	if err != nil {
		_ = dialled.Close()
		return nil, err
	}
	return &socket{Conn: dialled, raw: raw}, nil
}

func (s *socket) Read(buffer []byte) (int, error) {
	switch {
	case s.handshake != nil:
		return s.handshake.read(s.Conn, buffer)
	case s.impatient:
		return s.readArrived(buffer)
	default:
		return s.Conn.Read(buffer)
	}
}

// readArrived reports an empty socket as a timeout, which TLS takes for harmless.
func (s *socket) readArrived(buffer []byte) (int, error) {
	var (
		count   int
		readErr error
	)
	if err := s.raw.Control(func(descriptor uintptr) { count, readErr = syscall.Read(int(descriptor), buffer) }); err != nil {
		return 0, err
	}
	switch {
	case errors.Is(readErr, syscall.EAGAIN):
		return 0, os.ErrDeadlineExceeded
	case readErr != nil:
		return 0, readErr
	case count == 0:
		return 0, io.EOF
	default:
		return count, nil
	}
}
