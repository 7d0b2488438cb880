package httpapi

import (
	"bytes"
	"net/http"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

const keyHeader = "Idempotency-Key"

// serveOnce gives all tries of a request one effect and one reply. With an error it has written nothing.
func serveOnce(w http.ResponseWriter, r *http.Request, c *service.Call, body []byte, run func(http.ResponseWriter)) error {
	keys := r.Header.Values(keyHeader)
	if len(keys) > 1 {
		return input.Repeated(keyHeader)
	}
	if err := engine.ValidateLabel(keyHeader, keys[0]); err != nil {
		return err
	}
	held := &heldReply{header: w.Header(), status: http.StatusOK}
	earlier, err := c.Once(r.Context(), service.Try{Target: r.URL.Path, Key: keys[0], Body: body}, func() service.Outcome {
		run(held)
		if held.status/100 == 2 {
			return service.Outcome{Reply: &catalog.Reply{Status: held.status, ETag: w.Header().Get("ETag"), Body: held.Bytes()}}
		}
		return service.Outcome{Refused: held.status/100 == 4}
	})
	switch {
	case err != nil:
		return err
	case earlier == nil:
		w.WriteHeader(held.status)
		_, _ = held.WriteTo(w)
	default:
		if earlier.ETag != "" {
			w.Header().Set("ETag", earlier.ETag)
		}
		writeJSON(w, earlier.Status, earlier.Body)
	}
	return nil
}

// heldReply keeps a reply from the client until it is stored.
type heldReply struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *heldReply) Header() http.Header    { return r.header }
func (r *heldReply) WriteHeader(status int) { r.status = status }
