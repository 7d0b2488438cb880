package pgtest

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"slices"
)

// Message types of PostgreSQL's wire protocol.
const (
	typeQuery         = 'Q'
	typeParse         = 'P'
	typeBind          = 'B'
	typeSync          = 'S'
	typeReadyForQuery = 'Z'
)

// A message starts with its type and length; a connection's first has no type.
const (
	lengthSize = 4
	headerSize = 1 + lengthSize
)

// link is one proxied connection. It counts round trips, each of which the
// server ends with ReadyForQuery, to know which reply is a given statement's.
type link struct {
	proxy          *Proxy
	client, server net.Conn

	// Guarded by proxy.mu.
	closed, stranded bool
	prepared         map[string][]byte // SQL by statement name
	asked, answered  int               // round trips
	doomed           int               // the round trip whose reply is swallowed, or 0
	sprung           chan struct{}
}

func (l *link) carryRequests() {
	defer l.close()
	from, to := bufio.NewReader(l.client), bufio.NewWriter(gatedWriter{l, l.server})
	message, err := readMessage(from, lengthSize)
	l.proxy.mu.Lock()
	l.asked++ // Logging in is the first round trip.
	l.proxy.mu.Unlock()
	for err == nil && forward(to, message, from) == nil {
		if message, err = readMessage(from, headerSize); err == nil {
			l.noteRequest(message[0], message[headerSize:])
		}
	}
	_ = to.Flush()
}

func (l *link) carryReplies() {
	defer l.close()
	from, to := bufio.NewReader(l.server), bufio.NewWriter(gatedWriter{l, l.client})
	for {
		message, err := readMessage(from, headerSize)
		if err != nil {
			_ = to.Flush()
			return
		}
		swallow, sprung := l.noteReply(message[0])
		if sprung != nil {
			_ = to.Flush()
			l.close()
			close(sprung)
			return
		}
		if !swallow && forward(to, message, from) != nil {
			return
		}
	}
}

func (l *link) noteRequest(kind byte, body []byte) {
	l.proxy.mu.Lock()
	defer l.proxy.mu.Unlock()
	first, rest, _ := bytes.Cut(body, []byte{0})
	second, _, _ := bytes.Cut(rest, []byte{0})
	switch kind {
	case typeParse: // statement name, SQL
		l.prepared[string(first)] = second
	case typeBind: // portal name, statement name, parameters
		l.takeTrap(l.prepared[string(second)], body)
	case typeQuery:
		l.takeTrap(body, nil)
		l.asked++
	case typeSync:
		l.asked++
	}
}

func (l *link) takeTrap(sql, parameters []byte) {
	p := l.proxy
	i := slices.IndexFunc(p.traps, func(t trap) bool {
		return bytes.Contains(sql, t.text) || bytes.Contains(parameters, t.text)
	})
	if i >= 0 && l.doomed == 0 && !l.stranded {
		l.doomed, l.sprung = l.asked+1, p.traps[i].sprung
		p.traps = slices.Delete(p.traps, i, i+1)
	}
}

// noteReply says whether to drop a message, and returns the trap's channel with the last one dropped.
func (l *link) noteReply(kind byte) (swallow bool, sprung chan struct{}) {
	l.proxy.mu.Lock()
	defer l.proxy.mu.Unlock()
	swallow = l.answered+1 == l.doomed
	if kind == typeReadyForQuery {
		l.answered++
		if swallow {
			sprung = l.sprung
		}
	}
	return swallow, sprung
}

// awaitFlowLocked blocks while the link is stalled.
func (l *link) awaitFlowLocked() {
	for !l.closed && (l.stranded || l.proxy.stalled) {
		l.proxy.changed.Wait()
	}
}

// close passes one end's close on to the other, once traffic flows.
func (l *link) close() {
	l.proxy.mu.Lock()
	defer l.proxy.mu.Unlock()
	l.awaitFlowLocked()
	l.closeLocked()
}

func (l *link) closeLocked() {
	l.closed = true
	_, _ = l.client.Close(), l.server.Close()
	delete(l.proxy.links, l)
	l.proxy.changed.Broadcast()
}

// gatedWriter writes to one end of a link, once traffic flows.
type gatedWriter struct {
	link *link
	end  net.Conn
}

func (w gatedWriter) Write(data []byte) (int, error) {
	w.link.proxy.mu.Lock()
	w.link.awaitFlowLocked()
	w.link.proxy.mu.Unlock()
	return w.end.Write(data)
}

// readMessage returns a whole message, whose header ends in a length that counts itself.
func readMessage(from *bufio.Reader, header int) ([]byte, error) {
	start, err := from.Peek(header)
	if err != nil {
		return nil, err
	}
	length := max(lengthSize, int(binary.BigEndian.Uint32(start[header-lengthSize:])))
	message := make([]byte, header-lengthSize+length)
	_, err = io.ReadFull(from, message)
	return message, err
}

// forward sends on together the messages that arrived together.
func forward(to *bufio.Writer, message []byte, from *bufio.Reader) error {
	if _, err := to.Write(message); err != nil || from.Buffered() > 0 {
		return err
	}
	return to.Flush()
}
