package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

// progress shows on standard error how far some work is: as a bar on a
// terminal, and elsewhere as a line now and then. Quick work shows nothing.
type progress struct {
	label    string
	total    int64
	terminal bool
	next     time.Time
	drawn    bool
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
	percent := int(100 * min(done, p.total) / p.total)
	if !p.terminal {
		p.next = time.Now().Add(reportEvery)
		fmt.Fprintf(os.Stderr, "%s: %d%%\n", p.label, percent)
		return
	}
	p.next, p.drawn = time.Now().Add(redrawEvery), true
	fmt.Fprintf(os.Stderr, "\r\x1b[K%s [%-*s] %d%%", p.label, barWidth, strings.Repeat("=", percent*barWidth/100), percent)
}

func (p *progress) finish() {
	if p.drawn {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}
