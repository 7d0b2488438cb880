package sender

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/http/httpguts"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/testkit/property"
)

func FuzzHTTP(f *testing.F) {
	property.Fuzz(f, aRequestIsWhatNetHTTPWrites, anAnswerIsWhatNetHTTPReads, onlyTheFrameSizeIsHidden)
}

// recorded is a connection whose peer has said all that it will.
type recorded struct {
	net.Conn
	said io.Reader
}

func (r recorded) Read(buffer []byte) (int, error) { return r.said.Read(buffer) }

func aRequestIsWhatNetHTTPWrites(f *testing.F) property.Oracle {
	f.Helper()
	for _, address := range []string{"http://bücher.test:80/ä b?q=%20#f", "https://u:p@[fe80::1%25en0]:8443", "http://a.test?", "http://a.test:/%2f//"} {
		f.Add(property.Join(address, "a value"))
	}
	f.Add(property.Join("http://a.test", "a\r\nX-Other: b"))
	return func(t *testing.T, input string) {
		t.Helper()
		address, value := property.Cut(input)
		target, err := url.Parse(address)
		if err != nil || target.Hostname() == "" || !strings.HasPrefix(target.Scheme, "http") {
			return
		}
		head, err := appendHead(nil, &attempt{
			target: target, userAgent: "Hookline", request: &engine.Request{Headers: []engine.Header{{Name: "X-Key", Value: value}}},
		})
		if err != nil {
			require.True(t, errors.Is(err, errBadURL) || strings.ContainsAny(value, "\r\n"), err)
			return
		}
		require.Equal(t, 6, bytes.Count(head, []byte("\n")), "no input adds a line")
		var model strings.Builder
		require.NoError(t, (&http.Request{
			Method: http.MethodPost, URL: target, Header: http.Header{"X-Key": {value}, userAgent: {"Hookline"}},
		}).Write(&model))
		if httpguts.ValidHeaderFieldValue(value) && value == strings.TrimSpace(value) {
			require.ElementsMatch(t, strings.Split(model.String(), "\r\n"), strings.Split(string(head), "\r\n"))
		}
	}
}

// summary is the status, and the body as far as it is kept. It is empty for an answer that cannot be read.
func summary(response *http.Response, err error) string {
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusSwitchingProtocols { // a Transport hands over the connection as the body
		return response.Status
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, engine.MaxResponseBytes))
	return response.Status + "\n" + string(body)
}

func anAnswerIsWhatNetHTTPReads(f *testing.F) property.Oracle {
	f.Helper()
	for _, answer := range []string{
		"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nContent-Length: 2\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nokay",
		"HTTP/1.1 429 No\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nno\r\n0\r\nA: b\r\n\r\n", "HTTP/1.0 500\n\nrest", "HTTP/1.1 101 Up\r\n\r\n",
	} {
		f.Add(answer)
	}
	return func(t *testing.T, answer string) {
		t.Helper()
		if !strings.HasPrefix(answer, "HTTP/") || len(answer) > 4<<10 { // the limits on headers differ
			return
		}
		transport := &http.Transport{DisableCompression: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
			client, server := net.Pipe()
			go func() {
				defer server.Close()
				_, _ = http.ReadRequest(bufio.NewReader(server))
				_, _ = io.WriteString(server, answer)
			}()
			return client, nil
		}}
		defer transport.CloseIdleConnections()
		want := summary(transport.RoundTrip(&http.Request{Method: http.MethodPost, URL: &url.URL{Scheme: "http", Host: "pipe.invalid"}, Header: http.Header{}}))
		require.Equal(t, want, summary(newInlineClient(nil, recorded{said: strings.NewReader(answer)}).readFinalAnswer()))
	}
}

func onlyTheFrameSizeIsHidden(f *testing.F) property.Oracle {
	f.Helper()
	const data, settings = "\x00\x00\x02\x00\x00\x00\x00\x00\x01\x00\x05", "\x00\x00\x0c\x04\x00\x00\x00\x00\x00\x00\x03\x00\x05\x00\x05\x00\x05\x00\x10\x00\x00"
	f.Add(settings + data + settings)
	return func(t *testing.T, stream string) {
		t.Helper()
		want := []byte(stream)
		for rest := want; len(rest) >= frameHeaderBytes; {
			end := min(len(rest), frameHeaderBytes+int(binary.BigEndian.Uint32(rest)>>8))
			for at := frameHeaderBytes; rest[3] == settingsFrame && at+2 <= end; at += settingBytes {
				if binary.BigEndian.Uint16(rest[at:]) == maxFrameSizeSetting {
					binary.BigEndian.PutUint16(rest[at:], unknownSetting)
				}
			}
			rest = rest[end:]
		}
		for _, said := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
			got, err := io.ReadAll(newSmallFrames(recorded{said: said}))
			require.NoError(t, err)
			require.Equal(t, string(want), string(got))
		}
	}
}
