package client

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
)

// inProcess is a transport that calls a handler on the caller's goroutine, with the caller's context.
type inProcess struct{ handler http.Handler }

func (t inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	served := *request // a mux writes its match into it
	served.RequestURI = request.URL.RequestURI()
	if served.Body == nil {
		served.Body = http.NoBody
	}
	reply := &recording{header: http.Header{}}
	t.handler.ServeHTTP(reply, &served)
	status := cmp.Or(reply.status, http.StatusOK)
	return &http.Response{
		StatusCode: status, Status: fmt.Sprint(status, " ", http.StatusText(status)),
		Header: reply.header, Body: io.NopCloser(reply), ContentLength: int64(reply.Len()), Request: request,
	}, nil
}

// recording takes a handler's reply.
type recording struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recording) Header() http.Header    { return r.header }
func (r *recording) WriteHeader(status int) { r.status = status }
