package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress shows on standard error how far some work is: as a bar on a
// terminal, and elsewhere as a line now and then. Quick work shows nothing.
type progress struct {
	label    string
	total    int64
	terminal bool
	next     time.Time
	// bar is nil until it is first drawn.
	bar *progressbar.ProgressBar
}

const (
	redrawEvery = 100 * time.Millisecond
	reportEvery = 2 * time.Second
	barWidth    = 30
)

func startProgress(label string, total int64) *progress {
	return &progress{label: label, total: max(1, total), terminal: term.IsTerminal(int(os.Stderr.Fd())), next: time.Now().Add(redrawEvery)}
}

func (p *progress) set(done int64) {
	if time.Now().Before(p.next) {
		return
	}
	done = min(done, p.total)
	if !p.terminal {
		p.next = time.Now().Add(reportEvery)
		fmt.Fprintf(os.Stderr, "%s: %d%%\n", p.label, 100*done/p.total)
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(p.total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(p.label),
			progressbar.OptionSetWidth(barWidth), progressbar.OptionThrottle(redrawEvery), progressbar.OptionSetRenderBlankState(true))
	}
	_ = p.bar.Set64(done) // the work goes on without its bar
}

func (p *progress) finish() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
