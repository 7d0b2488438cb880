package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/hookline/hookline"
	"github.com/hookline/hookline/adapters/telemetry"
	"github.com/hookline/hookline/broker"
	"github.com/hookline/hookline/broker/kafka"
	"github.com/hookline/hookline/broker/nats"
	"github.com/hookline/hookline/httpapi"
	"github.com/hookline/hookline/internal/setup"
)

// connectTimeout bounds the wait for a connection, or for a request's head on one.
const connectTimeout = 5 * time.Second

type serveCommand struct{ serverSettings }

func (c *serveCommand) Run(ctx context.Context, log *slog.Logger) error {
	return serve(ctx, &c.serverSettings, log, nil)
}

// server is an engine with listeners.
type server struct {
	engine *hookline.Engine
	url    string
	log    *slog.Logger
	webs   []*http.Server
	// failed has room for the error of each of webs.
	failed chan error
}

// serve runs until ctx ends. started, if given, runs once the API answers.
func serve(ctx context.Context, settings *serverSettings, log *slog.Logger, started func(context.Context, *server) error) error {
	if os.Getenv("GOGC") == "" {
		defer runtime.KeepAlive(newBallast())
	}
	s, err := startServer(ctx, settings, log)
	if err != nil {
		return unlessStopped(ctx, err)
	}
	if started != nil {
		if err = started(ctx, s); ctx.Err() != nil {
			err = nil // the API words a call that was cut off as an outage
		}
	}
	if err == nil {
		select {
		case <-ctx.Done():
			log.Info("stopping")
			if !errors.Is(context.Cause(ctx), errCtrlC) {
				s.engine.Withdraw(context.WithoutCancel(ctx))
			}
		case err = <-s.failed:
		case <-s.engine.Done():
			err = s.engine.Err()
		}
	}
	return errors.Join(err, s.stop(time.Duration(settings.ShutdownTimeout)))
}

// unlessStopped drops the error of a start that was asked to stop.
func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// startServer listens first, so that a port in use stops it before it has touched the database.
// If it fails, the listeners go with the process.
func startServer(ctx context.Context, settings *serverSettings, log *slog.Logger) (*server, error) {
	config, err := settings.config()
	if err != nil {
		return nil, err
	}
	listener, err := listen(ctx, settings.Listen, "--listen")
	if err != nil {
		return nil, err
	}
	s := &server{url: localURL(listener.Addr().String()), log: log, failed: make(chan error, 2)}
	if settings.PprofListen != "" {
		if err := s.startProfiler(ctx, settings.PprofListen); err != nil {
			return nil, err
		}
	}

	config.PublicURL, config.Logger = cmp.Or(config.PublicURL, s.url), log
	rationErrors := telemetry.LogErrors(log)
	config.Brokers = []broker.Driver{nats.Driver{}, kafka.Driver{}}
	if s.engine, err = hookline.Start(ctx, config); err != nil {
		return nil, err
	}
	rationErrors()

	web := httpapi.NewServer(s.engine.Handler())
	s.serveHTTP(web, httpapi.LimitConnections(web, listener, setup.Sockets().Clients))
	log.Info("listening", "url", s.url, "version", setup.Version())
	return s, nil
}

func listen(ctx context.Context, address, flag string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("%s is in use: stop what listens there, or set %s", address, flag)
	case err != nil:
		return nil, fmt.Errorf("%w: set %s to an address such as 127.0.0.1:8080", err, flag)
	default:
		return listener, nil
	}
}

func (s *server) startProfiler(ctx context.Context, address string) error {
	listener, err := listen(ctx, address, "--pprof-listen")
	if err != nil {
		return err
	}
	routes := http.NewServeMux() // without /cmdline, where flags may hold keys
	routes.HandleFunc("/debug/pprof/", pprof.Index)
	routes.HandleFunc("/debug/pprof/profile", pprof.Profile)
	routes.HandleFunc("/debug/pprof/trace", pprof.Trace)
	s.serveHTTP(&http.Server{Handler: routes, ReadHeaderTimeout: connectTimeout}, listener)
	return nil
}

func (s *server) serveHTTP(web *http.Server, listener net.Listener) {
	web.ErrorLog = slog.NewLogLogger(s.log.Handler(), slog.LevelWarn)
	s.webs = append(s.webs, web)
	go func() {
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.failed <- err
		}
	}()
}

// stop drains the listeners and the engine together. The engine waits for the requests that it is answering.
func (s *server) stop(timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var draining sync.WaitGroup
	defer draining.Wait()
	for _, web := range s.webs {
		draining.Go(func() {
			if web.Shutdown(ctx) != nil {
				_ = web.Close()
			}
		})
	}
	return s.engine.Close(ctx)
}
