package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/hookline/hookline/benchmarks/internal/gcpolicy"
)

const (
	titleWidth = 44
	noteWidth  = 120
)

type report struct {
	options  options
	setting  string
	measured results
	planned  int
	// repeated counts the tries that were set aside as disturbed.
	repeated int
}

func (r report) String() string {
	ran := slices.DeleteFunc(rows(r.options.Scale), func(candidate *row) bool {
		return !slices.ContainsFunc(r.measured, func(found result) bool { return found.row.name == candidate.name })
	})
	return strings.Join([]string{
		r.paragraph(r.conditions()),
		r.targets(ran),
		r.paragraph("Costs: processor time for each delivery; growth of the database and write-ahead log for each message. " +
			"The log includes the page images that follow a checkpoint."),
		r.costs(ran),
		r.paragraph(fmt.Sprintf("%d of %d runs finished with no missing, repeated, altered or wrongly signed delivery. "+
			"Tries repeated because a hypervisor stole over %g%% of the processors' time: %d.", len(r.measured), r.planned, r.options.MaxStolen, r.repeated)),
	}, "\n\n") + "\n"
}

func (r report) conditions() string {
	o := r.options
	conditions := fmt.Sprintf("%s Every server has GOGC %s. Medians, with the range; rounds: %d, and %d of long rows. "+
		"The queue has a fetch cooldown of %s and %d connections, and gets 1/%d of a throughput row's messages.",
		r.setting, cmp.Or(os.Getenv("GOGC"), "100 and "+strconv.Itoa(gcpolicy.BallastBytes>>20)+" MiB of ballast"), o.Rounds, o.LongRounds, o.QueueCooldown, o.QueueConnections, queueDivisor)
	if o.Scale != 1 {
		conditions += fmt.Sprintf(" The scale is %g; the targets are meant for 1.", o.Scale)
	}
	if o.Profile != "" {
		conditions += " Profiling was on, which slows Hookline and Postgres."
	}
	return conditions
}

func (r report) targets(ran []*row) string {
	t := newTable("Workload", "Figure", "Hookline", "Queue", "Relay", "Ratio", "Target", "Goal")
	for _, w := range ran {
		var lines []table.Row
		for _, m := range w.shown {
			lines = append(lines, r.linesOf(w, m)...)
		}
		title := []string{w.name + ": " + w.title}
		if !r.options.Markdown {
			title = strings.Split(text.WrapSoft(title[0], titleWidth), "\n")
		}
		for i := range max(len(lines), len(title)) {
			line := emptyLine()
			if i < len(lines) {
				line = lines[i]
			}
			if i < len(title) {
				line[0] = title[i]
			}
			t.AppendRow(line)
		}
		t.AppendSeparator()
	}
	return r.render(t)
}

func emptyLine() table.Row { return table.Row{"", "", "", "", "", "", "", ""} }

// linesOf gives a figure's line, and a further one for each target after its first.
func (r report) linesOf(w *row, m metric) []table.Row {
	lines := []table.Row{emptyLine()}
	lines[0][1] = m
	for i, s := range allSystems {
		lines[0][2+i] = r.measured.sample(w.name, s, m).String()
	}
	for i, t := range slices.DeleteFunc(slices.Clone(w.targets), func(t target) bool { return t.metric != m }) {
		if i > 0 {
			lines = append(lines, emptyLine())
		}
		lines[i][5], lines[i][6], lines[i][7] = t.judge(w.name, r.measured)
	}
	return lines
}

func (r report) costs(ran []*row) string {
	header := table.Row{"Row", "System"}
	for _, m := range costs {
		header = append(header, m)
	}
	t := newTable(header...)
	for _, w := range ran {
		for _, s := range w.systems {
			if len(r.measured.sample(w.name, s, serverCPU)) == 0 {
				continue
			}
			line := table.Row{w.name, s}
			for _, m := range costs {
				line = append(line, r.measured.sample(w.name, s, m).String())
			}
			t.AppendRow(line)
		}
	}
	return r.render(t)
}

func newTable(header ...any) table.Writer {
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Format.Header = text.FormatDefault
	t.AppendHeader(header)
	return t
}

func (r report) render(t table.Writer) string {
	if r.options.Markdown {
		return t.RenderMarkdown()
	}
	return t.Render()
}

func (r report) paragraph(sentences string) string {
	if r.options.Markdown {
		return sentences
	}
	return text.WrapSoft(sentences, noteWidth)
}
