package main

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/hookline/hookline/benchmarks/internal/rig"
	"github.com/hookline/hookline/benchmarks/internal/traffic"
)

// settleTime lets a server record the outcomes of its last attempts, so that they count toward the right phase.
const settleTime = 400 * time.Millisecond

// settle is shorter in a trial at a small scale.
func (r *run) settle(ctx context.Context) error {
	return pause(ctx, scale(min(r.options.Scale, 1)).time(settleTime))
}

// A reading holds counters that run on, or the difference between two readings.
type reading struct {
	clock, server, postgres, harness, stolen time.Duration
	databaseBytes, walBytes                  int64
	throttled                                int
}

func (r *run) read(ctx context.Context) (reading, error) {
	now := reading{clock: traffic.Now(), throttled: r.client.Throttled()}
	var errs [5]error
	now.server, errs[0] = r.server.CPU()
	now.postgres, errs[1] = r.postgres.CPU()
	now.harness, errs[2] = rig.ProcessCPU(os.Getpid())
	now.databaseBytes, now.walBytes, errs[3] = r.postgres.Bytes(ctx)
	now.stolen, errs[4] = rig.StolenTime()
	return now, errors.Join(errs[:]...)
}

// usage starts a phase from a checkpoint, records the stolen time and the peak memory, and returns what the phase used.
func (r *run) usage(ctx context.Context, phase func() error) (reading, error) {
	if err := r.settle(ctx); err != nil {
		return reading{}, err
	}
	if err := r.postgres.Checkpoint(ctx); err != nil {
		return reading{}, err
	}
	saveProfiles, err := r.startProfiles(ctx)
	if err != nil {
		return reading{}, err
	}
	before, err := r.read(ctx)
	if err == nil {
		err = phase()
	}
	if err == nil {
		err = r.settle(ctx)
	}
	after, readErr := r.read(ctx)
	r.figures[stolen] = 100 * (after.stolen - before.stolen).Seconds() / (after.clock - before.clock).Seconds()
	peak, memoryErr := r.server.PeakMemory()
	r.figures[peakMemory] = float64(peak) / (1 << 20)
	return reading{
		clock: after.clock - before.clock, server: after.server - before.server,
		postgres: after.postgres - before.postgres, harness: after.harness - before.harness,
		databaseBytes: after.databaseBytes - before.databaseBytes, walBytes: after.walBytes - before.walBytes,
		throttled: after.throttled - before.throttled,
	}, errors.Join(err, readErr, memoryErr, saveProfiles())
}

// metered runs the phase that delivers a stream, and records its costs.
func (r *run) metered(ctx context.Context, s *traffic.Stream, phase func() error) error {
	used, err := r.usage(ctx, phase)
	if err != nil {
		return err
	}
	deliveries, messages := float64(s.Deliveries()), float64(s.Messages())
	r.figures[serverCPU] = float64(used.server.Microseconds()) / deliveries
	r.figures[postgresCPU] = float64(used.postgres.Microseconds()) / deliveries
	r.figures[harnessCPU] = float64(used.harness.Microseconds()) / deliveries
	r.figures[databaseBytes] = float64(used.databaseBytes) / messages
	r.figures[walBytes] = float64(used.walBytes) / messages
	r.figures[throttled] = float64(used.throttled)
	return nil
}

func (r *run) startProfiles(ctx context.Context) (save func() error, err error) {
	finish := func() error { return nil }
	if r.options.Profile == "" || r.system == relay {
		return finish, nil
	}
	if err := r.postgres.ResetStatements(ctx); err != nil {
		return nil, err
	}
	if r.pprofAddress != "" {
		finish = rig.Profile(ctx, r.pprofAddress, r.filePrefix())
	}
	return func() error {
		statements, err := r.postgres.Statements(ctx)
		return errors.Join(err, finish(), os.WriteFile(r.filePrefix()+".statements.txt", []byte(statements), 0o600))
	}, nil
}
