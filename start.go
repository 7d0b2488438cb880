package hookline

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/hookline/hookline/actors"
	"github.com/hookline/hookline/adapters/sender"
	"github.com/hookline/hookline/adapters/telemetry"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/eventstore/nodes"
	"github.com/hookline/hookline/httpapi"
	"github.com/hookline/hookline/internal/consumer"
	"github.com/hookline/hookline/internal/portal"
	"github.com/hookline/hookline/internal/service"
	"github.com/hookline/hookline/internal/setup"
)

// Start migrates the database and begins to deliver. The context bounds the start only:
// the engine runs until [Engine.Close]. After an error nothing is left running.
func Start(ctx context.Context, config Config) (*Engine, error) {
	config = config.withDefaults()
	if err := config.check(); err != nil {
		return nil, err
	}
	e := &Engine{config: config, log: config.Logger}
	e.running, e.end = context.WithCancelCause(context.Background())
	for _, step := range []func(context.Context) error{
		e.readPortal, e.readKeys, e.startTelemetry, e.openDatabase, e.openStore, e.startDelivery, e.startOutbox, e.startAPI,
	} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, e.Close(context.WithoutCancel(ctx)))
		}
	}
	go e.watch(context.WithoutCancel(ctx))
	return e, nil
}

func (e *Engine) readKeys(context.Context) error {
	var keyDir string
	if e.config.DatabaseURL == "" {
		keyDir = e.config.DataDir
	}
	var adminErr, keyringErr error
	e.adminKey, adminErr = setup.AdminKey(e.config.APIKey, keyDir)
	e.keyring, keyringErr = setup.Keyring(e.config.EncryptionKey, keyDir)
	return errors.Join(adminErr, keyringErr, setup.CheckMetricsKey(e.config.MetricsKey, e.adminKey))
}

func (e *Engine) readPortal(context.Context) (err error) {
	c := &e.config
	e.portal, err = portal.Read(portal.Options{
		Name: c.PortalName, Logo: c.PortalLogo, Color: c.PortalColor, ReturnURL: c.PortalReturnURL, Origins: c.PortalOrigins,
	})
	return err
}

func (e *Engine) startTelemetry(ctx context.Context) (err error) {
	e.telemetry, err = telemetry.Start(ctx, telemetry.Options{
		Version: setup.Version(), Log: e.log, TracerProvider: e.config.TracerProvider, MeterProvider: e.config.MeterProvider,
	})
	if err == nil {
		e.onClose(func() { e.telemetry.Shutdown(context.Background()) })
	}
	return err
}

func (e *Engine) openDatabase(ctx context.Context) (err error) {
	c := &e.config
	if e.database, err = setup.OpenDatabase(ctx, setup.DatabaseOptions{URL: c.DatabaseURL, DataDir: c.DataDir, Log: e.log}); err != nil {
		return err
	}
	e.closers = append(e.closers, e.database.Close)
	if c.DatabaseURL == "" {
		e.log.Info("HOOKLINE_DATABASE_URL is not set: running a private Postgres", "data_dir", c.DataDir)
	}
	if c.APIKey == "" {
		e.log.Info("HOOKLINE_API_KEY is not set: using a generated admin key", "file", filepath.Join(c.DataDir, setup.AdminKeyFile))
	}
	before, err := e.database.Migrate(ctx)
	if err == nil && before.Database != before.Program {
		e.log.Info("migrated the schema", "from", before.Database, "to", before.Program)
	}
	return err
}

func (e *Engine) openStore(ctx context.Context) error {
	limits, err := service.ParseTenantDefaults([]byte(e.config.TenantDefaults))
	if err != nil {
		return fmt.Errorf("HOOKLINE_TENANT_DEFAULTS: %w", err)
	}
	if e.store, err = eventstore.Open(ctx, e.database.Config, e.config.DatabaseConnections, e.keyring, e.log); err != nil {
		return err
	}
	e.onClose(e.store.Close)
	e.store.SetTenantPolicy(engine.TenantPolicy{Defaults: limits, Explicit: e.config.ExplicitTenants})
	e.store.Nodes.SetIntervals(nodes.Intervals{Lease: e.config.Lease, Poll: e.config.PollInterval})
	if err := e.refuseRestoredCopy(ctx); err != nil {
		return err
	}
	if err := e.store.Instrument(e.telemetry.TracerProvider, e.telemetry.MeterProvider); err != nil {
		return err
	}
	if e.config.DeliveryOff { // a restored copy keeps what it was restored for
		return nil
	}
	if err := e.store.Nodes.NoteVersion(ctx, setup.Version()); err != nil {
		return err
	}
	if err := e.store.Upkeep.RetainAudit(ctx, givenPeriod(e.config.AuditRetention)); err != nil {
		return err
	}
	return e.store.Upkeep.Retain(ctx, givenPeriod(e.config.Retention))
}

// refuseRestoredCopy lets a copy start only to be looked at.
func (e *Engine) refuseRestoredCopy(ctx context.Context) error {
	if !e.config.DeliveryOff {
		return e.store.Nodes.Installation().Settle(ctx)
	}
	err := e.store.Nodes.Installation().Check(ctx)
	if errors.Is(err, nodes.ErrRestored) {
		e.log.Warn("this database is a restored copy: it delivers only after `hookline adopt`")
		return nil
	}
	return err
}

func (e *Engine) startDelivery(context.Context) (err error) {
	c := &e.config
	e.sender = sender.New(sender.Options{
		AllowNetworks: c.AllowNetworks, AllowHTTP: c.AllowHTTP, Proxy: setup.WebURL(c.EgressProxy),
		UserAgent: "Hookline/" + setup.Version(), MaxIdleConnections: setup.Sockets().Idle,
	})
	e.onClose(e.sender.Close)
	if c.DeliveryOff {
		e.log.Warn("HOOKLINE_DELIVERY is off: this process sends nothing")
	}
	options := actors.Options{
		Store: e.store, Sender: e.sender, DeliveryOff: c.DeliveryOff,
		MaxInFlight: c.MaxInFlight, DisableAfter: zeroIfForever(c.DisableAfter), IdleAfter: c.IdleAfter,
		Log: e.log, TracerProvider: e.telemetry.TracerProvider, MeterProvider: e.telemetry.MeterProvider,
	}
	if !c.DeliveryOff { // a restored copy would take the records away from the real server
		consumers, gauges, err := consumer.New(consumer.Options{
			Store: e.store, Drivers: c.Brokers, MaxPayload: c.MaxPayload, Poll: 2 * c.PollInterval, Log: e.log,
		}, e.telemetry.MeterProvider)
		if err != nil {
			return err
		}
		options.Consume, e.closers = consumers.Run, append(e.closers, gauges.Unregister)
	}
	if c.ClusterListen != "" {
		options.Cluster = &actors.Cluster{Listen: c.ClusterListen, Advertise: c.ClusterAdvertise, Keys: e.keyring.Derive("cluster")}
	}
	if e.node, err = actors.Start(options); err != nil {
		return err
	}
	e.stoppers = append(e.stoppers, func(ctx context.Context) {
		if !e.node.Stop(ctx) {
			e.log.Warn("HOOKLINE_SHUTDOWN_TIMEOUT ran out: what was in flight will be sent again")
		}
	})
	return nil
}

func (e *Engine) startAPI(context.Context) error {
	c := &e.config
	useCases, err := service.New(service.Options{
		Store: e.store, Deliverer: e.node, Outbox: e.outbox, CheckURL: e.sender.CheckURL, AdminKey: e.adminKey, MetricsKey: c.MetricsKey,
		CheckBroker: consumer.Drivers(c.Brokers).Check, MaxPayload: c.MaxPayload, EndpointDefaults: []byte(c.EndpointDefaults), RevealSecrets: c.RevealSecrets,
		DeliveryOff: c.DeliveryOff, TracerProvider: e.telemetry.TracerProvider, MeterProvider: e.telemetry.MeterProvider,
	})
	if err != nil {
		return err
	}
	e.requests.next, err = httpapi.New(httpapi.Options{
		Service: useCases, PublicURL: c.PublicURL, TraceURL: c.TraceURL, Version: setup.Version(), Log: e.log, MeterProvider: e.telemetry.MeterProvider,
		Metrics: e.telemetry.MetricsHandler, SessionKeys: e.keyring.Derive("dashboard cookies"), Balancing: &e.balancing, Portal: e.portal,
		SvixAPI: c.SvixAPI,
	})
	return err
}
