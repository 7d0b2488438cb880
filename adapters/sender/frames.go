package sender

import (
	"net"
	"sync"
)

// The little of HTTP/2's framing that smallFrames needs, from RFC 9113.
const (
	frameHeaderBytes    = 9
	frameLengthBytes    = 3
	settingsFrame       = 0x4
	settingBytes        = 6
	maxFrameSizeSetting = 0x5
	// unknownSetting must be ignored by whoever reads it.
	unknownSetting    = 0xff
	defaultFrameBytes = 16 << 10
)

// smallFrames hides a receiver's offer of frames over 16 KiB from net/http,
// which has no setting for that. It would take a buffer of up to 512 KiB for
// each request in flight, and keep another with each idle connection.
type smallFrames struct {
	net.Conn
	// settled is closed once net/http has the receiver's first settings, or will never get them.
	settled chan struct{}
	settle  func()

	// Where the stream is: in which frame, and at which of its bytes, header included.
	frames, offset int
	length         int
	kind, previous byte
}

func newSmallFrames(stream net.Conn) *smallFrames {
	settled := make(chan struct{})
	return &smallFrames{Conn: stream, settled: settled, settle: sync.OnceFunc(func() { close(settled) })}
}

func (f *smallFrames) Read(buffer []byte) (int, error) {
	if f.frames > 0 { // net/http reads on only when it has dealt with all that it has
		f.settle()
	}
	count, err := f.Conn.Read(buffer)
	for rest := buffer[:count]; len(rest) > 0; {
		rest = rest[f.step(rest):]
	}
	return count, err
}

// step passes over one or more of the bytes, and returns how many.
func (f *smallFrames) step(bytes []byte) int {
	count := 1
	switch inPayload := f.offset - frameHeaderBytes; {
	case f.offset < frameLengthBytes:
		f.length = f.length<<8 | int(bytes[0])
	case f.offset == frameLengthBytes:
		f.kind = bytes[0]
	case inPayload < 0:
	case f.kind != settingsFrame:
		count = min(len(bytes), f.length-inPayload)
	case inPayload%settingBytes == 1 && f.previous == 0 && bytes[0] == maxFrameSizeSetting:
		bytes[0] = unknownSetting
	}
	f.previous = bytes[0]
	if f.offset += count; f.offset == frameHeaderBytes+f.length {
		f.frames, f.offset, f.length = f.frames+1, 0, 0
	}
	return count
}

func (f *smallFrames) Close() error {
	f.settle()
	return f.Conn.Close()
}
