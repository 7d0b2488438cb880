package rig

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sys/unix"
)

const (
	chunkBytes = 64 << 10
	// maxChunksUnderWay is how far a client may write ahead of the delay.
	maxChunksUnderWay = 256
	roundTripSamples  = 51
)

// A DelayProxy makes Postgres seem further away. It holds back what a client sends and passes
// answers on at once: a client cannot tell that from half the delay each way, and it needs half the timers.
type DelayProxy struct {
	// URL leads to the database through the proxy.
	URL string

	listener net.Listener
	socket   string
	delay    time.Duration
}

// StartDelayProxy listens until Close. The database's URL names a Unix socket, as those of [Postgres] do.
func StartDelayProxy(ctx context.Context, databaseURL string, delay time.Duration) (*DelayProxy, error) {
	address, err := url.Parse(databaseURL)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	socket := filepath.Join(address.Query().Get("host"), ".s.PGSQL."+address.Query().Get("port"))
	address.Host, address.RawQuery = listener.Addr().String(), "sslmode=disable"
	p := &DelayProxy{URL: address.String(), listener: listener, socket: socket, delay: delay}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(ctx, client)
		}
	}()
	return p, nil
}

// Close stops listening. Connections end with their clients.
func (p *DelayProxy) Close() error { return p.listener.Close() }

// RoundTrip is the median time of an empty query through the proxy.
func (p *DelayProxy) RoundTrip(ctx context.Context) (time.Duration, error) {
	connection, err := pgconn.Connect(ctx, p.URL)
	if err != nil {
		return 0, err
	}
	defer connection.Close(ctx)
	times := make([]time.Duration, roundTripSamples)
	for i := range times {
		start := time.Now()
		if err := connection.Ping(ctx); err != nil {
			return 0, err
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return times[len(times)/2], nil
}

type chunk struct {
	bytes []byte
	due   time.Time
}

// serve reports any failure by closing the client's connection.
func (p *DelayProxy) serve(ctx context.Context, client net.Conn) {
	defer client.Close()
	server, err := new(net.Dialer).DialContext(ctx, "unix", p.socket)
	if err != nil {
		return
	}
	defer server.Close()
	clock, err := newAlarm()
	if err != nil {
		return
	}
	defer clock.file.Close()
	go func() {
		_, _ = io.Copy(client, server)
		client.Close()
	}()
	underWay := make(chan chunk, maxChunksUnderWay)
	go func() {
		defer close(underWay)
		buffer := make([]byte, chunkBytes)
		for {
			n, err := client.Read(buffer)
			if err != nil {
				return
			}
			underWay <- chunk{bytes.Clone(buffer[:n]), time.Now().Add(p.delay)}
		}
	}()
	for next := range underWay {
		if err = clock.waitUntil(next.due); err == nil {
			_, err = server.Write(next.bytes)
		}
		if err != nil {
			client.Close() // This ends the reader, and with it the loop.
		}
	}
}

// An alarm is a timer of the kernel. Go's own fire up to a millisecond late, and a sleep in the kernel holds a thread.
type alarm struct {
	descriptor int
	file       *os.File
}

func newAlarm() (alarm, error) {
	descriptor, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return alarm{}, err
	}
	return alarm{descriptor, os.NewFile(uintptr(descriptor), "timer")}, nil
}

func (a alarm) waitUntil(due time.Time) error {
	left := time.Until(due)
	if left <= 0 {
		return nil
	}
	if err := unix.TimerfdSettime(a.descriptor, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(left))}, nil); err != nil {
		return err
	}
	var expirations [8]byte
	_, err := a.file.Read(expirations[:])
	return err
}
