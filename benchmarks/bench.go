package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/hookline/hookline/benchmarks/internal/hosts"
	"github.com/hookline/hookline/benchmarks/internal/rig"
)

// A bench is what all runs share: the programs, the keys and Postgres.
type bench struct {
	options options
	display *progress
	dir     string
	// setting describes the machine and the database.
	setting               string
	commands              map[system][]string
	sinkProgram           string
	authority             hosts.Authority
	apiKey, encryptionKey string
	postgres              *rig.Postgres
}

func openBench(ctx context.Context, o options, plan []slot, display *progress) (*bench, error) {
	dir, err := os.MkdirTemp(o.Dir, "hookline-benchmarks-")
	if err != nil {
		return nil, err
	}
	key := make([]byte, 32)
	rand.Read(key)
	b := &bench{options: o, display: display, dir: dir, apiKey: rand.Text(), encryptionKey: base64.StdEncoding.EncodeToString(key)}
	if err := b.open(ctx, plan); err != nil {
		return nil, errors.Join(err, b.close())
	}
	return b, nil
}

func (b *bench) open(ctx context.Context, plan []slot) error {
	profiled := b.options.Profile != ""
	if profiled {
		if err := os.MkdirAll(b.options.Profile, 0o750); err != nil {
			return err
		}
	}
	if err := b.build(ctx, plan); err != nil {
		return err
	}
	machine, err := rig.DescribeMachine(b.dir)
	if err != nil {
		return err
	}
	if b.authority, err = hosts.NewAuthority(); err != nil {
		return err
	}
	if err := os.WriteFile(b.authorityFile(), b.authority.PEM(), 0o600); err != nil {
		return err
	}
	b.display.step("starting Postgres", nil)
	if b.postgres, err = rig.StartPostgres(ctx, filepath.Join(b.dir, "postgres"), rig.PostgresOptions{TrackStatements: profiled, NoFsync: b.options.noFsync}); err != nil {
		return err
	}
	b.setting = fmt.Sprintf("%s. %s.", machine, b.postgres.Description)
	return nil
}

func (b *bench) authorityFile() string { return filepath.Join(b.dir, "authority.pem") }

// build makes the programs that the plan needs. It runs in this module's folder, where `go run -C` and `go test` put it.
func (b *bench) build(ctx context.Context, plan []slot) error {
	b.display.step("building", nil)
	o := b.options
	product, released := cmp.Or(o.Binary, filepath.Join(b.dir, "hookline")), cmp.Or(o.ReleaseBinary, filepath.Join(b.dir, "release"))
	baselines := filepath.Join(b.dir, "baseline")
	b.sinkProgram = filepath.Join(b.dir, "sink")
	b.commands = map[system][]string{
		hookline: {product, "serve"},
		release:  {released, "serve"},
		relay:    {baselines, "relay"},
		queue:    {baselines, "queue", "--cooldown", o.QueueCooldown.String(), "--connections", strconv.Itoa(o.QueueConnections)},
	}
	building, ctx := errgroup.WithContext(ctx)
	where := func(needed func(slot) bool, build func() error) {
		if slices.ContainsFunc(plan, needed) {
			building.Go(build)
		}
	}
	where(func(s slot) bool { return o.Binary == "" && s.system == hookline },
		func() error { return rig.Build(ctx, "..", "./cmd/hookline", product) })
	where(func(s slot) bool { return o.ReleaseBinary == "" && (s.system == release || s.row.upgraded) },
		func() error { return rig.BuildRelease(ctx, "..", released) })
	where(func(s slot) bool { return s.system == queue || s.system == relay },
		func() error { return rig.Build(ctx, ".", "./baseline", baselines) })
	where(func(s slot) bool { return s.row.sink != nil },
		func() error { return rig.Build(ctx, ".", "./sink", b.sinkProgram) })
	return building.Wait()
}

func (b *bench) close() error {
	var err error
	if b.postgres != nil {
		err = b.postgres.Close()
	}
	return errors.Join(err, os.RemoveAll(b.dir))
}
