package traffic

import (
	"io"
	"net/http"

	"github.com/valyala/fasthttp"

	"github.com/hookline/hookline/benchmarks/internal/hosts"
)

// incoming is the parts of a request that a receiver checks.
type incoming struct{ path, id, timestamp, signature, body []byte }

// serve uses net/http only for HTTP/2, which fasthttp does not speak. A failure to serve shows as missing deliveries.
func serve(host hosts.Host, protocol hosts.Protocol, receive func(incoming) (status int)) (shutdown func() error) {
	if protocol == hosts.HTTP2 {
		server := hosts.NewServer(protocol, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, err := io.ReadAll(r.Body)
			if err != nil {
				return
			}
			header := func(name string) []byte { return []byte(r.Header.Get(name)) }
			w.WriteHeader(receive(incoming{[]byte(r.RequestURI), header("Webhook-Id"), header("Webhook-Timestamp"), header("Webhook-Signature"), body}))
		}))
		go server.Serve(host) //nolint:errcheck // See above.
		return server.Close
	}
	server := &fasthttp.Server{NoDefaultServerHeader: true, NoDefaultContentType: true, Handler: func(call *fasthttp.RequestCtx) {
		h := &call.Request.Header
		call.SetStatusCode(receive(incoming{h.RequestURI(), h.Peek("Webhook-Id"), h.Peek("Webhook-Timestamp"), h.Peek("Webhook-Signature"), call.PostBody()}))
	}}
	go server.Serve(host) //nolint:errcheck // See above.
	return server.Shutdown
}
