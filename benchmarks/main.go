package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/hookline/hookline/benchmarks/internal/gcpolicy"
)

// maxScale keeps a run's record of deliveries within memory.
const maxScale = 100

type options struct {
	Rows       []string `enum:"${rows}" default:"${sections}" help:"Sections or rows to run, of ${enum}. A row that is judged against another brings along Hookline's runs of that one."`
	Systems    []system `enum:"${systems}" default:"${systems}" help:"Systems to run, of ${enum}."`
	Rounds     int      `default:"3" help:"Runs of each row on each system."`
	LongRounds int      `default:"1" help:"The same for the long rows: ${long}, and the sections neighbours and memory."`
	Scale      float64  `default:"1" help:"Multiplies message counts, durations and numbers of endpoints."`
	MaxStolen  float64  `default:"3" placeholder:"PERCENT" help:"Repeat a run, twice at most, if a hypervisor took more than this share of the processors' time. The default is ${default}."`
	Profile    string   `type:"path" placeholder:"DIR" help:"Write Hookline's CPU and heap profiles, pg_stat_statements, logs and each run's figures here. It slows the runs."`
	Markdown   bool     `help:"Print the tables as Markdown."`
	Binary     string   `type:"existingfile" placeholder:"FILE" help:"Measure this Hookline binary instead of building one."`
	Dir        string   `type:"existingdir" placeholder:"DIR" help:"Where the database goes, in place of the temporary folder. It takes some 6 GiB."`

	ReleaseBinary     string `type:"existingfile" placeholder:"FILE" help:"Take this binary for the last release, instead of building it from the history."`
	ReleaseEverywhere bool   `help:"Run the release also on the rows where it needs minutes or gigabytes."`

	QueueCooldown    time.Duration `default:"1ms" help:"River's least time between two fetches."`
	QueueConnections int           `default:"40" help:"Size of the queue baseline's connection pool."`

	noFsync bool
}

// Validate is called by kong.
func (o *options) Validate() error {
	switch {
	case o.Rounds < 1 || o.LongRounds < 1:
		return errors.New("--rounds and --long-rounds must be 1 or more")
	case o.Scale > 0 && o.Scale <= maxScale:
		return nil
	default:
		return fmt.Errorf("--scale must be above 0 and at most %d", maxScale)
	}
}

func newParser(o *options) *kong.Kong {
	var names, long []string
	for _, r := range rows(1) {
		names = append(names, r.name)
		if r.long && r.section != neighbours && r.section != memory {
			long = append(long, r.name)
		}
	}
	return kong.Must(o, kong.Name("benchmarks"), kong.Description("Measures Hookline beside its last release, a relay and a job queue."),
		kong.Vars{"sections": list(allSections), "rows": list(allSections) + "," + list(names), "long": list(long), "systems": list(allSystems)})
}

func list[Name ~string](names []Name) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = string(name)
	}
	return strings.Join(texts, ",")
}

func main() {
	gcpolicy.Apply()
	var o options
	parser := newParser(&o)
	_, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)

	// SIGPIPE too, so that a closed pipe does not leave Postgres running.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	_, err = benchmark(ctx, o, os.Stdout, os.Stderr)
	stop()
	parser.FatalIfErrorf(err)
}

func benchmark(ctx context.Context, o options, out, status io.Writer) (measured results, err error) {
	plan := schedule(o)
	if len(plan) == 0 {
		return nil, errors.New("none of these rows runs on these systems: add hookline to --systems")
	}
	display := startProgress(status, len(plan))
	defer display.close()
	b, err := openBench(ctx, o, plan, display)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, b.close()) }()
	return b.follow(ctx, plan, out)
}

// follow prints what it has measured even if runs failed or it was interrupted.
func (b *bench) follow(ctx context.Context, plan []slot, out io.Writer) (measured results, err error) {
	o, display := b.options, b.display
	failed, repeated := 0, 0
	for _, next := range plan {
		display.begin(next.String())
		found, err := undisturbed(o.MaxStolen, func() (result, error) { return b.execute(ctx, next) }, func(disturbed result) {
			repeated++
			display.note("DISTURBED, repeating: " + disturbed.summary())
		})
		if ctx.Err() != nil {
			break
		}
		if err != nil {
			failed++
			display.end("FAILED: " + err.Error())
			continue
		}
		measured = append(measured, found)
		display.end(found.summary())
	}
	display.close()

	_, err = io.WriteString(out, report{o, b.setting, measured, len(plan), repeated}.String())
	if o.Profile != "" {
		err = errors.Join(err, measured.save(o.Profile))
	}
	if failed > 0 {
		err = errors.Join(err, fmt.Errorf("%d of %d runs failed, and are not in the tables", failed, len(plan)))
	}
	return measured, errors.Join(err, context.Cause(ctx))
}
