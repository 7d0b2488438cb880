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
	parts := []string{r.paragraph(r.conditions())}
	for _, s := range allSections {
		within := slices.DeleteFunc(slices.Clone(ran), func(w *row) bool { return w.section != s })
		switch {
		case len(within) == 0:
		case s == neighbours || s == memory:
			parts = append(parts, r.overview(s, within))
		default:
			parts = append(parts, r.targets(s, within))
		}
	}
	if slices.ContainsFunc(r.measured, func(found result) bool { _, ok := found.figures[serverCPU]; return ok }) {
		parts = append(parts, r.paragraph("Costs: processor time for each delivery; growth of the database and write-ahead log for each message. "+
			"The log includes the page images that follow a checkpoint."), r.costs(ran))
	}
	return strings.Join(append(parts, r.paragraph(fmt.Sprintf(
		"%d of %d runs finished with no missing, repeated, altered or wrongly signed delivery among those that are checked. "+
			"Tries repeated because a hypervisor stole over %g%% of the processors' time: %d.",
		len(r.measured), r.planned, r.options.MaxStolen, r.repeated))), "\n\n") + "\n"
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

// targets gives each figure a line, and each system a column.
func (r report) targets(s section, ran []*row) string {
	t := newTable(s.heading(), "Figure", "Release", "Hookline", "Queue", "Relay", "Ratio", "Must", "Push toward")
	t.SuppressEmptyColumns()
	for _, w := range ran {
		var lines []table.Row
		for _, m := range w.shown {
			lines = append(lines, r.linesOf(w, m)...)
		}
		title := strings.Split(r.title(w), "\n")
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

// overview gives each run a line, and each figure a column. It suits rows whose targets are all outright.
func (r report) overview(s section, ran []*row) string {
	var shown []metric
	header := table.Row{s.heading(), "System"}
	for _, w := range ran {
		for _, m := range w.shown {
			if !slices.Contains(shown, m) {
				shown, header = append(shown, m), append(header, m)
			}
		}
	}
	t := newTable(append(header, "Must")...)
	t.SuppressEmptyColumns()
	for _, w := range ran {
		title := r.title(w)
		for _, system := range w.systems {
			if len(r.measured.sample(w.name, system, peakMemory)) == 0 {
				continue
			}
			line := table.Row{title, system}
			for _, m := range shown {
				line = append(line, r.measured.sample(w.name, system, m).String())
			}
			t.AppendRow(append(line, r.verdicts(w, system)))
			title = ""
		}
		t.AppendSeparator()
	}
	return r.render(t)
}

// verdicts names the targets that Hookline missed.
func (r report) verdicts(w *row, s system) string {
	if s != hookline || len(w.targets) == 0 {
		return ""
	}
	var missed []string
	for _, t := range w.targets {
		if _, verdict, _ := t.judge(w.name, r.measured); !strings.HasSuffix(verdict, met) {
			missed = append(missed, string(t.metric)+" "+verdict)
		}
	}
	return cmp.Or(strings.Join(missed, "; "), met)
}

func (r report) title(w *row) string {
	if r.options.Markdown {
		return "`" + w.name + "`: " + w.title
	}
	return text.WrapSoft(w.name+": "+w.title, titleWidth)
}

func emptyLine() table.Row { return table.Row{"", "", "", "", "", "", "", "", ""} }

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
		lines[i][6], lines[i][7], lines[i][8] = t.judge(w.name, r.measured)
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
