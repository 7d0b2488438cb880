package dashboard

import (
	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

// etagField names the state of a record that its form has shown.
const etagField = "etag"

// recordForm is a page that makes, changes or deletes one record whole.
type recordForm struct {
	Title, Action, Back, ETag string
	// Delete is empty for a new record. Loss says what comes of deleting.
	Delete, Loss string
	// Source, unless nil, has its address and activity shown.
	Source *api.Source
	Fields []field
	// Folded are the fields that few need. Unfolded shows them from the start.
	Folded   []field
	Unfolded bool
	Faults   fieldErrors
}

func (f *recordForm) add(v *visit, fields ...field) {
	for _, next := range fields {
		f.Fields = append(f.Fields, next.filled(v, f.Faults))
	}
}

func (f *recordForm) render(v *visit, section string) error {
	f.ETag = v.input(etagField)
	return v.render(screen{Template: "record_form", Title: f.Title, Section: section, Status: f.Faults.status()}, f)
}

// prefill shows a record as if the visitor had typed it.
func (v *visit) prefill(values map[string]string) {
	for name, value := range values {
		v.r.Form.Set(name, value)
	}
}

// ifUnchanged keeps a stale form from undoing someone else's change.
func (v *visit) ifUnchanged() []client.CallOption {
	if v.input(etagField) == "" {
		return nil
	}
	return []client.CallOption{client.IfMatch(v.input(etagField))}
}

// overtaken tells of such a change, and lets the next save go through.
func (v *visit) overtaken() fieldErrors {
	v.r.Form.Del(etagField)
	return fieldErrors{"": "Nothing was saved: someone else has changed this since you opened it. Cancel to see their version, or save again to replace it with yours."}
}
