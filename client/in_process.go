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
	reply.download, _ = request.Context().Value(downloadKey{}).(*download)
	reply.serve(t.handler, &served)
	status := cmp.Or(reply.status, http.StatusOK)
	return &http.Response{
		StatusCode: status, Status: fmt.Sprint(status, " ", http.StatusText(status)),
		Header: reply.header, Body: io.NopCloser(reply), ContentLength: int64(reply.body.Len()), Request: request,
	}, nil
}

// recording takes a handler's reply, and is then its body. That of a download is passed on at once.
type recording struct {
	body     bytes.Buffer
	header   http.Header
	status   int
	download *download
	aborted  bool
}

func (r *recording) serve(handler http.Handler, request *http.Request) {
	defer func() {
		cause := recover()
		if r.aborted = cause == http.ErrAbortHandler; cause != nil && !r.aborted { //nolint:errorlint // as net/http compares it
			panic(cause)
		}
	}()
	handler.ServeHTTP(r, request)
}

func (r *recording) Header() http.Header    { return r.header }
func (r *recording) WriteHeader(status int) { r.status = status }

func (r *recording) Write(text []byte) (int, error) {
	if r.download != nil && r.status == http.StatusOK {
		return r.download.Write(text)
	}
	return r.body.Write(text)
}

func (r *recording) Read(text []byte) (int, error) {
	if r.aborted && r.body.Len() == 0 {
		return 0, io.ErrUnexpectedEOF
	}
	return r.body.Read(text)
}
