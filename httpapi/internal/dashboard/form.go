package dashboard

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/hookline/hookline/api"
)

// control is the kind of input that a field is drawn as.
type control string

const (
	line     control = "text"
	code     control = "code"
	password control = "password"
	lines    control = "lines"
	menu     control = "menu"
	checks   control = "checks"
	moment   control = "datetime-local"
)

// field is an input with its label, and its hint and error beneath.
type field struct {
	Name, Label, Hint, Placeholder string
	Control                        control
	Choices                        []choice
	Required, Wide                 bool
	// Locked keeps the input from being changed, and from being posted.
	Locked bool
	// Autocomplete tells password managers what the field is.
	Autocomplete string
	Value, Error string
}

type choice struct{ Value, Label string }

// filled returns the field with what the visitor typed, and what is wrong with it.
func (f field) filled(v *visit, faults fieldErrors) field {
	f.Value, f.Error = f.typed(v), faults[f.Name]
	return f
}

// typed returns what was posted. Checked boxes make a sorted list.
func (f field) typed(v *visit) string {
	if f.Control == checks {
		return join(slices.Sorted(slices.Values(v.r.Form[f.Name])))
	}
	return v.input(f.Name)
}

// Checked reports whether a choice is among the field's values.
func (f field) Checked(value string) bool { return slices.Contains(splitList[string](f.Value), value) }

var (
	sinceField = field{Name: "since", Label: "From (UTC)", Control: moment}
	untilField = field{Name: "until", Label: "Until (UTC)", Control: moment}
)

const momentLayout = "2006-01-02T15:04"

// period reads sinceField and untilField. A time that is not given is zero.
func (v *visit) period(faults fieldErrors) (since, until time.Time) {
	read := func(name string) time.Time {
		if t, ok := api.ParseTime(v.input(name)); ok {
			return t
		}
		for _, layout := range []string{momentLayout, momentLayout + ":05"} {
			if t, err := time.Parse(layout, v.input(name)); err == nil {
				return t
			}
		}
		if v.input(name) != "" {
			faults[name] = "Give a date and a time, such as 2026-03-01T14:30."
		}
		return time.Time{}
	}
	since, until = read("since"), read("until")
	if !until.IsZero() && !since.Before(until) {
		faults["until"] = "Choose a time after the start."
	}
	return since, until
}

// splitList takes commas, spaces and line breaks alike.
func splitList[T ~string](text string) (items []T) {
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		items = append(items, T(item))
	}
	return items
}
