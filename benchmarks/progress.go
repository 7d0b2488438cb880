package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"

	"github.com/hookline/hookline/benchmarks/internal/traffic"
)

const (
	// redrawInterval is long because the display shares the processors with what is measured.
	redrawInterval = 500 * time.Millisecond
	barWidth       = 16
	eraseLine      = "\r\x1b[K"
)

// progress prints a line for each finished run and, on a terminal, a live line for the current one.
type progress struct {
	out     io.Writer
	total   int
	started time.Time
	close   func()

	mu sync.Mutex
	// width is zero where there is no live line.
	width       int
	done        int
	name, doing string
	stream      *traffic.Stream
}

func startProgress(out io.Writer, total int) *progress {
	p := &progress{out: out, total: total, started: time.Now(), close: func() {}}
	if file, ok := out.(*os.File); ok {
		p.width, _, _ = term.GetSize(int(file.Fd())) // It fails where out is no terminal.
	}
	if p.width <= 0 {
		return p
	}
	closing := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for {
			select {
			case <-closing:
				fmt.Fprint(out, eraseLine)
				return
			case <-time.After(redrawInterval):
				p.draw()
			}
		}
	})
	p.close = sync.OnceFunc(func() {
		close(closing)
		drawing.Wait()
	})
	return p
}

func (p *progress) begin(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.name, p.doing, p.stream = name, "", nil
}

// step says what happens now. The stream may be nil.
func (p *progress) step(doing string, stream *traffic.Stream) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.doing, p.stream = doing, stream
}

func (p *progress) end(outcome string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	p.print(outcome)
}

// note prints a line about the current run, which goes on.
func (p *progress) note(remark string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.print(remark)
}

func (p *progress) print(outcome string) {
	if p.width > 0 {
		fmt.Fprint(p.out, eraseLine)
	}
	fmt.Fprintf(p.out, "%s %-21s %s\n", p.position(), p.name, outcome)
}

func (p *progress) position() string {
	return fmt.Sprintf("%2d/%d %6s", p.done, p.total, time.Since(p.started).Round(time.Second))
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	filled := barWidth * p.done / p.total
	line := fmt.Sprintf("%s %s%s %s %s", p.position(), strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled), p.name, p.doing)
	if p.stream != nil {
		accepted, arrived := p.stream.Progress()
		line += fmt.Sprintf(": %s of %s received, %s published", humanize.Comma(int64(arrived)),
			humanize.Comma(int64(p.stream.Deliveries())), humanize.Comma(int64(accepted)))
	}
	fmt.Fprint(p.out, eraseLine+text.Trim(line, p.width-1))
}
