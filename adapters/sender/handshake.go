package sender

import (
	"crypto/tls"
	"net"
	"time"
)

// handshake holds its tenant's turn while TLS computes, and gives it up for each read.
type handshake struct {
	attempt *attempt
	turns   *turns
	holds   bool
	// timeLimit, unless zero, bounds the wait for the peer's first bytes.
	timeLimit time.Duration
	received  int
}

// secure runs TLS over stream, which is the socket or a tunnel through it.
func (h *handshake) secure(socket *socket, stream net.Conn, config *tls.Config) (*tls.Conn, error) {
	if err := h.takeTurn(); err != nil {
		return nil, err
	}
	socket.handshake = h
	defer func() {
		socket.handshake = nil
		h.endTurn()
	}()
	secured := tls.Client(stream, config)
	return secured, secured.HandshakeContext(h.attempt.ctx)
}

func (h *handshake) read(from net.Conn, buffer []byte) (int, error) {
	h.endTurn()
	if h.timeLimit > 0 && h.received == 0 {
		_ = from.SetReadDeadline(time.Now().Add(h.timeLimit))
		defer func() { _ = from.SetReadDeadline(time.Time{}) }()
	}
	count, err := from.Read(buffer)
	h.received += count
	if err != nil {
		return count, err
	}
	return count, h.takeTurn()
}

func (h *handshake) takeTurn() error {
	err := h.turns.compute(h.attempt)
	h.holds = err == nil
	return err
}

func (h *handshake) endTurn() {
	if h.holds {
		h.holds = false
		h.turns.endComputing(h.attempt)
	}
}
