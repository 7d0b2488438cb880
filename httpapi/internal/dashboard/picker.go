package dashboard

import (
	"slices"
	"strings"

	"github.com/hookline/hookline/api"
)

const (
	eventTypesField = "event_types"
	// pickField names the picker's boxes. Patterns that have no box are typed into eventTypesField.
	pickField = "pick"
	// unfoldedTypes is the size up to which a catalogue is shown unfolded.
	unfoldedTypes = 20
)

// pick is a box in the tree of the catalogue: that of a type or, if it has Children, of all types that start alike.
type pick struct {
	Pattern, Prefix, Summary string
	Checked, Deprecated      bool
	Children                 []pick
	// Count is the number of types beneath it.
	Count int64
	Open  bool
}

// newPicker returns the tree with the patterns ticked, and those that have no box. Without a catalogue there is no tree.
func newPicker(types []*api.EventType, patterns string) (tree *pick, others string) {
	if len(types) == 0 {
		return nil, patterns
	}
	all, boxless := splitList[string](patterns), map[string]bool{}
	for _, pattern := range all {
		boxless[pattern] = true
	}
	take := func(pattern string) bool {
		defer delete(boxless, pattern)
		return boxless[pattern]
	}
	tree = new(branch("", types, len(types) <= unfoldedTypes, take))
	return tree, join(slices.DeleteFunc(all, func(pattern string) bool { return !boxless[pattern] }))
}

// branch takes the types that start with prefix, which is empty or ends in a dot, in the order of their names.
func branch(prefix string, types []*api.EventType, unfolded bool, take func(pattern string) bool) pick {
	b := pick{Pattern: prefix + "*", Prefix: strings.TrimSuffix(prefix, "."), Count: int64(len(types)), Checked: take(prefix + "*")}
	b.Open = unfolded || b.Checked
	for len(types) > 0 {
		t, alike := types[0], 1
		segment, _, goesOn := strings.Cut(strings.TrimPrefix(string(t.Name), prefix), ".")
		for goesOn && alike < len(types) && strings.HasPrefix(string(types[alike].Name), prefix+segment+".") {
			alike++
		}
		var child pick
		if alike > 1 {
			child = branch(prefix+segment+".", types[:alike], unfolded, take)
		} else {
			child = pick{Pattern: string(t.Name), Summary: summaryOf(t), Deprecated: t.Deprecated, Checked: take(string(t.Name))}
		}
		b.Children, b.Open, types = append(b.Children, child), b.Open || child.Checked || child.Open, types[alike:]
	}
	return b
}

// foldPicks adds the ticked boxes to the typed patterns, so that the rest of a form knows only the one field.
func (v *visit) foldPicks() {
	picks := v.r.Form[pickField]
	if len(picks) == 0 {
		return
	}
	seen := map[string]bool{}
	// What was typed comes first, so that a fault's "Item 2" counts that.
	patterns := slices.DeleteFunc(append(splitList[string](v.input(eventTypesField)), picks...), func(pattern string) bool {
		defer func() { seen[pattern] = true }()
		return seen[pattern]
	})
	text, was := strings.Join(patterns, ", "), v.input(wasPrefix+eventTypesField)
	if slices.Equal(slices.Sorted(slices.Values(patterns)), slices.Sorted(slices.Values(splitList[string](was)))) {
		text = was // another order is no change
	}
	v.r.Form.Set(eventTypesField, text)
}
