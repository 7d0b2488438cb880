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
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/hookline/hookline/actors"
	"github.com/hookline/hookline/adapters/secrets"
	"github.com/hookline/hookline/adapters/sender"
	"github.com/hookline/hookline/adapters/telemetry"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/httpapi"
)

// ballastBytes of memory are allocated and never touched, so they take up none.
// The collector counts them, and leaves a small heap that much more room between
// its runs. A higher GOGC would also multiply a heap that overload has made large.
const ballastBytes = 48 << 20

type serveCommand struct{ serverSettings }

func (c *serveCommand) Run(ctx context.Context, log *slog.Logger) error {
	return serve(ctx, &c.serverSettings, log, nil)
}

// server is a running Hookline.
type server struct {
	settings *serverSettings
	log      *slog.Logger

	url       string
	adminKey  string
	keyring   *secrets.Keyring
	database  *database
	store     *eventstore.Store
	telemetry *telemetry.Telemetry
	sender    *sender.Sender
	node      *actors.Node

	// drains run together when the server stops, and then closers, last first.
	drains  []func(context.Context)
	closers []func() error
	failed  chan error
}

// serve runs until ctx ends. started, if given, runs once the API answers.
func serve(ctx context.Context, settings *serverSettings, log *slog.Logger, started func(context.Context, *server) error) error {
	if os.Getenv("GOGC") == "" {
		defer runtime.KeepAlive(make([]byte, ballastBytes))
	}
	s := &server{settings: settings, log: log, failed: make(chan error, 1)}
	err := s.start(ctx)
	if err == nil && started != nil {
		err = started(ctx, s)
	}
	if err == nil {
		select {
		case <-ctx.Done():
			log.Info("stopping")
		case err = <-s.failed:
		case <-s.store.Lifetime().Done():
			err = context.Cause(s.store.Lifetime())
		case <-s.database.exited():
			err = errors.New("the private Postgres has stopped")
		}
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = nil // asked to stop while starting
	}
	return errors.Join(err, s.stop())
}

func (s *server) start(ctx context.Context) error {
	if err := s.readSettings(); err != nil {
		return err
	}
	listener, err := listen(ctx, s.settings.Listen, "--listen")
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() error { _ = listener.Close(); return nil }) // the HTTP server may have closed it
	s.url = localURL(listener.Addr().String())

	for _, step := range []func(context.Context) error{s.startTelemetry, s.openStore, s.startDelivery, s.startOutbox, s.startProfiler} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return s.startAPI(listener)
}

func (s *server) readSettings() (err error) {
	if err := errors.Join(s.settings.check(), s.settings.checkGiven()); err != nil {
		return err
	}
	var adminErr, keyringErr error
	s.adminKey, adminErr = s.settings.adminKey(&s.settings.databaseSettings)
	s.keyring, keyringErr = s.settings.keyring(&s.settings.databaseSettings)
	return errors.Join(adminErr, keyringErr)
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

func (s *server) startTelemetry(ctx context.Context) (err error) {
	if s.telemetry, err = telemetry.Start(ctx, programVersion(), s.log); err != nil {
		return err
	}
	s.closers = append(s.closers, func() error { s.telemetry.Shutdown(context.WithoutCancel(ctx)); return nil })
	return nil
}

func (s *server) openStore(ctx context.Context) (err error) {
	if s.database, err = s.settings.open(ctx, s.log, false); err != nil {
		return err
	}
	s.closers = append(s.closers, s.database.close)
	if s.settings.private() {
		s.log.Info("HOOKLINE_DATABASE_URL is not set: running a private Postgres", "data_dir", s.settings.DataDir)
		if s.settings.adminKeySettings == (adminKeySettings{}) {
			s.log.Info("HOOKLINE_API_KEY is not set: using a generated admin key", "file", filepath.Join(s.settings.DataDir, adminKeyFile))
		}
	}
	before, err := s.database.migrate(ctx)
	if err != nil {
		return err
	}
	if before.Database != before.Program {
		s.log.Info("migrated the schema", "from", before.Database, "to", before.Program)
	}
	if s.store, err = eventstore.Open(ctx, s.database.config, s.keyring, s.log); err != nil {
		return err
	}
	s.closers = append(s.closers, func() error { s.store.Close(); return nil })
	s.store.SetIntervals(eventstore.Intervals{Lease: time.Duration(s.settings.Lease), Poll: time.Duration(s.settings.PollInterval)})
	if err := s.refuseRestoredCopy(ctx); err != nil {
		return err
	}
	if err := s.store.Instrument(s.telemetry.TracerProvider, s.telemetry.MeterProvider); err != nil {
		return err
	}
	if s.settings.Delivery != "off" { // a restored copy keeps what it was restored for
		return s.store.Retain(ctx, s.settings.Retention)
	}
	return nil
}

func (s *server) startDelivery(context.Context) error {
	proxy, err := s.settings.egressProxy()
	if err != nil {
		return err
	}
	sockets := s.settings.sockets()
	s.sender = sender.New(sender.Options{
		AllowNetworks: s.settings.AllowNetworks, AllowHTTP: s.settings.AllowHTTP, Proxy: proxy,
		UserAgent: "Hookline/" + programVersion(), MaxIdleConnections: sockets.idle,
	})
	s.closers = append(s.closers, func() error { s.sender.Close(); return nil })
	if s.settings.Delivery == "off" {
		s.log.Warn("HOOKLINE_DELIVERY is off: this process sends nothing")
	}
	s.node, err = actors.Start(actors.Options{
		Store: s.store, Sender: s.sender, DeliveryOff: s.settings.Delivery == "off",
		MaxInFlight: sockets.inFlight, DisableAfter: time.Duration(s.settings.DisableAfter), IdleAfter: time.Duration(s.settings.IdleAfter),
		Log: s.log, TracerProvider: s.telemetry.TracerProvider, MeterProvider: s.telemetry.MeterProvider,
		Cluster: s.settings.cluster(s.keyring),
	})
	if err != nil {
		return err
	}
	s.drains = append(s.drains, func(ctx context.Context) {
		if !s.node.Stop(ctx) {
			s.log.Warn("HOOKLINE_SHUTDOWN_TIMEOUT ran out: what was in flight will be sent again")
		}
	})
	return nil
}

func (s *server) startAPI(listener net.Listener) error {
	handler, err := httpapi.New(httpapi.Options{
		Store: s.store, Courier: s.node, CheckURL: s.sender.CheckURL, AdminKey: s.adminKey,
		MaxPayload: int64(s.settings.MaxPayload), EndpointDefaults: []byte(s.settings.EndpointDefaults),
		PublicURL: s.publicURL(), Version: programVersion(), DeliveryOff: s.settings.Delivery == "off",
		Log: s.log, TracerProvider: s.telemetry.TracerProvider, MeterProvider: s.telemetry.MeterProvider,
		Metrics: s.telemetry.MetricsHandler, SessionKeys: s.keyring.Derive("dashboard cookies"),
	})
	if err != nil {
		return err
	}
	web := httpapi.NewServer(handler)
	s.serveHTTP(web, httpapi.LimitConnections(web, listener, s.settings.sockets().clients))
	s.log.Info("listening", "url", s.url, "version", programVersion())
	return nil
}

func (s *server) publicURL() string {
	return strings.TrimRight(cmp.Or(s.settings.PublicURL, s.url), "/")
}

func (s *server) startProfiler(ctx context.Context) error {
	if s.settings.PprofListen == "" {
		return nil
	}
	listener, err := listen(ctx, s.settings.PprofListen, "--pprof-listen")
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
	go func() {
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			select {
			case s.failed <- err:
			default:
			}
		}
	}()
	s.drains = append(s.drains, func(ctx context.Context) {
		if web.Shutdown(ctx) != nil {
			_ = web.Close()
		}
	})
}

// background runs work until the server stops, and has the stop wait for it.
func (s *server) background(work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	s.drains = append(s.drains, func(context.Context) {
		cancel()
		running.Wait()
	})
}

func (s *server) stop() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(s.settings.ShutdownTimeout))
	defer cancel()
	var draining sync.WaitGroup
	for _, drain := range s.drains {
		draining.Go(func() { drain(ctx) })
	}
	draining.Wait()
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
