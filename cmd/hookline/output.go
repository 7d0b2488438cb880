package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
)

// printable keeps text from steering the terminal.
func printable(text string) string { return strings.Map(printableRune, text) }

func printableRune(r rune) rune {
	if unicode.IsControl(r) && r != '\n' && r != '\t' {
		return unicode.ReplacementChar
	}
	return r
}

// oneLine is printable for text that has to keep to its cell.
func oneLine(text string) string { return strings.Join(strings.Fields(printable(text)), " ") }

// printJSON prints a value on one line.
func printJSON(value json.RawMessage) error {
	var line bytes.Buffer
	if err := json.Compact(&line, value); err != nil {
		return err
	}
	_, err := fmt.Println(line.String())
	return err
}

// printDocument prints a value indented or, with --json, on one line.
func (s *clientSettings) printDocument(value json.RawMessage) error {
	if s.JSON {
		return printJSON(value)
	}
	var indented bytes.Buffer
	err := json.Indent(&indented, bytes.TrimSpace(value), "", "  ")
	fmt.Println(printable(indented.String()))
	return err
}

// table aligns columns on standard output.
type table struct {
	*tabwriter.Writer
	rows int
}

func newTable() *table { return &table{Writer: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)} }

func (t *table) row(cells ...string) {
	for i, cell := range cells {
		if cells[i] = oneLine(cell); cells[i] == "" {
			cells[i] = "-"
		}
	}
	t.rows++
	fmt.Fprintln(t, strings.Join(cells, "\t"))
}

func localTime(at *time.Time) string {
	if at == nil {
		return ""
	}
	return at.Local().Format(time.DateTime)
}

func perSecond(rate float64) string {
	if rate < 10 {
		return fmt.Sprintf("%.2g/s", rate)
	}
	return fmt.Sprintf("%.0f/s", rate)
}
