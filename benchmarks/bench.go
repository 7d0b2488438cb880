package main

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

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
	b.display.step("starting Postgres", nil)
	if b.postgres, err = rig.StartPostgres(ctx, filepath.Join(b.dir, "postgres"), profiled); err != nil {
		return err
	}
	b.setting = fmt.Sprintf("%s. %s.", machine, b.postgres.Description)
	return nil
}

// build runs in this module's folder, where `go run -C` and `go test` put it.
func (b *bench) build(ctx context.Context, plan []slot) error {
	b.display.step("building", nil)
	product, baselines := b.options.Binary, filepath.Join(b.dir, "baseline")
	if product == "" && slices.ContainsFunc(plan, func(s slot) bool { return s.system == hookline }) {
		product = filepath.Join(b.dir, "hookline")
		if err := rig.Build(ctx, "..", "./cmd/hookline", product); err != nil {
			return err
		}
	}
	b.commands = map[system][]string{
		hookline: {product, "serve"},
		relay:    {baselines, "relay"},
		queue:    {baselines, "queue", "--cooldown", b.options.QueueCooldown.String(), "--connections", strconv.Itoa(b.options.QueueConnections)},
	}
	if slices.ContainsFunc(plan, func(s slot) bool { return s.system != hookline }) {
		return rig.Build(ctx, ".", "./baseline", baselines)
	}
	return nil
}

func (b *bench) close() error {
	var err error
	if b.postgres != nil {
		err = b.postgres.Close()
	}
	return errors.Join(err, os.RemoveAll(b.dir))
}
