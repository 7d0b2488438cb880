package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// severity says how much a finding matters. Only a problem fails the command.
type severity string

const (
	fine    severity = "ok"
	warning severity = "warning"
	problem severity = "problem"
)

// finding is one thing that doctor saw.
type finding struct {
	Level    severity `json:"level"`
	Check    string   `json:"check"`
	Summary  string   `json:"summary"`
	Examples []string `json:"examples,omitempty"`
	Remedy   string   `json:"remedy,omitempty"`
}

type findings []finding

func (r *findings) add(level severity, check, summary, remedy string, examples ...string) {
	*r = append(*r, finding{Level: level, Check: check, Summary: strings.Join(strings.Fields(summary), " "), Examples: examples, Remedy: remedy})
}

// addError takes one of Hookline's own errors, which read "what is wrong: what to do".
func (r *findings) addError(check string, err error) {
	summary, remedy, _ := strings.Cut(err.Error(), ": ")
	r.add(problem, check, summary, remedy)
}

// examples shows the first items of a total.
func examples[T any](items []T, total int, show func(T) string) []string {
	lines := make([]string, len(items), len(items)+1)
	for i, item := range items {
		lines[i] = show(item)
	}
	if total > len(items) {
		lines = append(lines, fmt.Sprintf("and %d more", total-len(items)))
	}
	return lines
}

// print returns an error if there is a problem among the findings.
func (r *findings) print(w io.Writer, asJSON bool) (err error) {
	const indent = "                    "
	var (
		text     strings.Builder
		problems int
	)
	for _, f := range *r {
		if f.Level == problem {
			problems++
		}
		fmt.Fprintf(&text, "%-8s %-10s %s\n", f.Level, f.Check, f.Summary)
		for _, example := range f.Examples {
			text.WriteString(indent + "- " + example + "\n")
		}
		if f.Remedy != "" {
			text.WriteString(indent + "remedy: " + f.Remedy + "\n")
		}
	}
	if asJSON {
		err = json.NewEncoder(w).Encode(r)
	} else {
		_, err = io.WriteString(w, text.String())
	}
	if err == nil && problems > 0 {
		err = fmt.Errorf("found %s", english.Plural(problems, "problem", ""))
	}
	return err
}
