package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/eventstore/nodes"
	"github.com/hookline/hookline/eventstore/upkeep"
	"github.com/hookline/hookline/internal/setup"
	"github.com/hookline/hookline/migrations"
)

// checkTimeout is how long doctor waits for each database.
const checkTimeout = 30 * time.Second

type doctorCommand struct {
	databaseSettings
	encryptionSettings
	adminKeySettings
	outboxSettings
	JSON bool `name:"json" help:"Print the findings as JSON."`
}

func (c *doctorCommand) Run(ctx context.Context, log *slog.Logger) error {
	var r findings
	c.checkDatabase(ctx, log, &r, c.checkKeys(&r))
	c.checkOutbox(ctx, &r)
	return r.print(os.Stdout, c.JSON)
}

// checkKeys returns the keyring, or nil.
func (c *doctorCommand) checkKeys(r *findings) engine.Keyring {
	// Named as files, the generated keys are read but never made.
	if c.private() && c.adminKeySettings == (adminKeySettings{}) {
		c.APIKeyFile = filepath.Join(c.DataDir, setup.AdminKeyFile)
	}
	if c.private() && c.encryptionSettings == (encryptionSettings{}) {
		c.EncryptionKeyFile = filepath.Join(c.DataDir, setup.EncryptionKeyFile)
	}
	adminKey, adminErr := c.adminKey()
	if adminErr == nil {
		_, adminErr = setup.AdminKey(adminKey, "")
	}
	var keyring engine.Keyring
	keys, keyringErr := c.encryptionKey()
	if keyringErr == nil {
		keyring, keyringErr = setup.Keyring(keys, "")
	}
	for _, err := range []error{adminErr, keyringErr} {
		if missing, ok := errors.AsType[*fs.PathError](err); ok {
			r.add(problem, "keys", "cannot "+missing.Error(),
				"give doctor the server's variables and --data-dir; without a database URL, the first `hookline serve` makes the keys")
		} else if err != nil {
			r.addError("keys", err)
		}
	}
	if keyringErr != nil {
		return nil
	}
	return keyring
}

func (c *doctorCommand) checkDatabase(ctx context.Context, log *slog.Logger, r *findings, sealer engine.Keyring) {
	if c.privateIsMissing() {
		r.add(problem, "database", "HOOKLINE_DATABASE_URL is not set, and there is no private Postgres in "+c.DataDir,
			"give doctor the server's HOOKLINE_DATABASE_URL or --data-dir, or run `hookline serve` for the first time")
		return
	}
	db, err := c.openDatabase(ctx, log)
	if err != nil {
		r.addError("database", err)
		return
	}
	defer func() {
		if err := db.Close(); err != nil {
			r.addError("database", err)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	status, err := migrations.Check(ctx, db.Config)
	if err != nil {
		r.addUnreachable(err)
		return
	}
	r.add(fine, "database", "it answers", "")
	if err := status.Err(); err != nil {
		r.addError("migrations", err)
		return
	}
	if err := status.Unfinished(); err != nil {
		summary, remedy, _ := strings.Cut(err.Error(), ": ")
		r.add(warning, "migrations", summary, remedy)
	} else {
		r.add(fine, "migrations", fmt.Sprintf("the schema is at version %d", status.Database), "")
	}
	e, err := upkeep.Examine(ctx, db.Config, sealer)
	if err != nil {
		r.addUnreachable(err)
		return
	}
	if e.KeyErr != nil {
		r.addError("keys", e.KeyErr)
	} else if sealer != nil {
		r.add(fine, "keys", "HOOKLINE_ENCRYPTION_KEY opens the stored secrets", "")
	}
	r.addServers(e)
	r.addFailures(e.Failures)
	r.addSources(e.UnconfiguredSources)
	r.addBrokers(e.Brokers)
	r.addEndpoints(e.DisabledEndpoints)
	r.addBacklogs(e.BehindEndpoints)
	r.addMessages(e.Unsubscribed)
	if err := nodes.WithInstallation(ctx, db.Config, func(installation nodes.Installation) error {
		defer c.checkOutboxOwner(ctx, r, installation)
		return installation.Check(ctx)
	}); err != nil {
		r.addError("database", err)
	}
}

func (r *findings) addServers(e *upkeep.Examination) {
	if e.ReadOnly {
		r.add(problem, "database", "it is read-only", "point HOOKLINE_DATABASE_URL at the primary")
	}
	if len(e.Unsafe) > 0 {
		r.add(warning, "database", strings.Join(e.Unsafe, "=off, ")+"=off: a power cut can lose accepted messages",
			"turn "+english.WordSeries(e.Unsafe, "and")+" on in the server's configuration")
	}
	switch {
	case e.Delivering > 0:
		r.add(fine, "delivery", english.Plural(e.Delivering, "node delivers", "nodes deliver"), "")
	case e.Nodes > 0:
		r.add(warning, "delivery", "no node is delivering: those that run have HOOKLINE_DELIVERY=off, or are stopping",
			"unless this is a restored copy, start one without that setting")
	default:
		r.add(warning, "delivery", "no node is delivering: none is running", "start `hookline serve`")
	}
}

// addUnreachable tells a database that is full from one that is away.
func (r *findings) addUnreachable(err error) {
	remedy := "check HOOKLINE_DATABASE_URL, and that the database is running and lets its role in"
	if eventstore.TooManyConnections(err) {
		remedy = "raise max_connections or the CONNECTION LIMIT of the role or database: each node needs 6, and doctor one more"
	}
	r.add(problem, "database", err.Error(), remedy)
}

func (r *findings) addFailures(failing []upkeep.Failure) {
	if len(failing) == 0 {
		r.add(fine, "background", "no work keeps failing", "")
	}
	for _, f := range failing {
		cause := strings.Join(strings.Fields(f.Error), " ")
		if f.Subject != "" {
			cause = f.Subject + ": " + cause
		}
		r.add(problem, "background", fmt.Sprintf("for %s, node %s %s", f.For.Round(time.Second), f.Node, f.Complaint),
			"mend the cause; the node keeps trying, and needs no restart", cause)
	}
}

func (r *findings) addSources(sources upkeep.Examples[upkeep.NamedSource]) {
	if sources.Total == 0 {
		r.add(fine, "sources", "none lacks a secret", "")
		return
	}
	r.add(problem, "sources", english.Plural(sources.Total, "source has no secret, and answers", "sources have no secret, and answer")+" 503",
		`PATCH each with {"verify": {"secret": "..."}}, or DELETE it`,
		examples(sources.Items, sources.Total, func(s upkeep.NamedSource) string {
			return fmt.Sprintf("/v1/tenants/%s/sources/%s %q", url.PathEscape(string(s.Tenant)), s.ID, s.Name)
		})...)
}

func (r *findings) addEndpoints(disabled upkeep.Examples[upkeep.DisabledEndpoint]) {
	if disabled.Total == 0 {
		r.add(fine, "endpoints", "none is disabled", "")
		return
	}
	level := problem
	if disabled.Items[0].Reason == engine.DisabledManually { // those come last, so all were meant
		level = warning
	}
	r.add(level, "endpoints", english.Plural(disabled.Total, "endpoint is disabled, and collects", "endpoints are disabled, and collect")+" nothing new",
		`mend the receiver, then POST {"select": "missed", "resume": true} to the endpoint's /replays; or DELETE the endpoint`,
		examples(disabled.Items, disabled.Total, func(e upkeep.DisabledEndpoint) string {
			return fmt.Sprintf("/v1/tenants/%s/endpoints/%s (%s)", url.PathEscape(string(e.Tenant)), e.ID, e.Reason)
		})...)
}

func (r *findings) addMessages(types upkeep.Examples[upkeep.UnsubscribedType]) {
	if types.Total == 0 {
		r.add(fine, "messages", "no recent message went without a delivery", "")
		return
	}
	r.add(warning, "messages", "no endpoint was subscribed to recent messages of "+english.Plural(types.Total, "type", ""),
		`if they are wanted, check the tenant and its endpoints' event_types, channels and filter, then replay with {"select": "missed"}`,
		examples(types.Items, types.Total, func(t upkeep.UnsubscribedType) string {
			return fmt.Sprintf("tenant %s, type %s: %s", t.Tenant, t.Type, english.Plural(t.Messages, "message", ""))
		})...)
}
