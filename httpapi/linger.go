package httpapi

import (
	"io"
	"net/http"
	"time"
)

// lingering bounds how much is read of a body that has had its answer. Many clients read nothing
// until they have sent everything, and would see a broken connection in place of their 413, 429 or 401.
type lingering struct {
	bytes int64
	time  time.Duration
	// pause is how long the client may take over each smallBodyBytes.
	pause time.Duration
}

var defaultLingering = lingering{bytes: 1 << 30, time: 30 * time.Second, pause: 5 * time.Second}

// needsLingering leaves short bodies to net/http, which discards them itself. HTTP/2 can end a request without its connection.
func needsLingering(r *http.Request) bool {
	return r.ProtoMajor == 1 && r.Body != http.NoBody && (r.ContentLength < 0 || r.ContentLength > smallBodyBytes)
}

// discard sends the answer, and then drops what is left of the body.
func (l lingering) discard(w http.ResponseWriter, body io.Reader) {
	control := http.NewResponseController(w)
	if control.Flush() != nil { // as for a caller in process
		return
	}
	for left, end := l.bytes, time.Now().Add(l.time); left > 0; left -= smallBodyBytes {
		if control.SetReadDeadline(time.Now().Add(min(l.pause, time.Until(end)))) != nil {
			return
		}
		if _, err := io.CopyN(io.Discard, body, smallBodyBytes); err != nil {
			return
		}
	}
}
