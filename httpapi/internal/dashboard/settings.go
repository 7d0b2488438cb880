package dashboard

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

const (
	// seenField holds the time of the last change that the form has shown.
	seenField = "seen"

	changedMeanwhile = "This was changed meanwhile. Save again to replace it with yours."
)

func showSettings(v *visit, f *endpointFrame) error { return renderSettings(v, f, nil, http.StatusOK) }

func renderSettings(v *visit, f *endpointFrame, faults fieldErrors, status int) error {
	if !v.canManage() {
		return errReadOnly
	}
	offer, err := v.offer()
	if err != nil {
		return err
	}
	f.TestsForm = true
	setPath(v.r.URL, f.URL+"/settings") // the page's links to itself must not lead to the test
	return v.render(f.tab("Settings", "endpoint_settings", status),
		settingsPage{f, settingsForm(v, f.Endpoint, faults, offer), faults, overlapField(f.Endpoint)})
}

// readChanges is readSettings for an endpoint that exists. Its faults include conflicts, for which the status is 409.
func readChanges(v *visit, e *endpoint) (patch object, faults fieldErrors, status int, err error) {
	faults = fieldErrors{}
	patch = readSettings(v, faults)
	_, reordered := patch["ordering"]
	if _, given := patch["max_in_flight"]; reordered && !given {
		patch["max_in_flight"] = e.MaxInFlight // its default goes by the ordering
	}
	conflicts, err := findConflicts(v, e)
	if len(conflicts) == 0 {
		return patch, faults, faults.status(), err
	}
	maps.Copy(faults, conflicts)
	faults[""] = "Nothing was saved: someone else has changed the same settings since you opened this page."
	return patch, faults, http.StatusConflict, err
}

// findConflicts returns the settings that the visitor and someone else have both changed, and not alike.
func findConflicts(v *visit, e *endpoint) (fieldErrors, error) {
	changed, err := changedSinceSeen(v, e)
	conflicts := fieldErrors{}
	for _, s := range allSettings() {
		if s.show == nil || !s.touched(v) {
			continue
		}
		switch now := tidy(s.show(e)); {
		case s.Name == headersField:
			if slices.Contains(changed, s.Name) {
				conflicts[s.Name] = "The headers were changed meanwhile. Look at them, and save again."
			}
		case now == s.typed(v): // as after a save whose answer was lost
		case now != v.input(wasPrefix+s.Name), s.Name == "url" && slices.Contains(changed, s.Name):
			conflicts[s.Name] = changedMeanwhile
		}
	}
	return conflicts, err
}

// changedSinceSeen names the fields that have changed since the form was shown. Only the history tells that of what is masked.
func changedSinceSeen(v *visit, e *endpoint) (fields []string, err error) {
	seen, _ := time.Parse(time.RFC3339Nano, v.input(seenField))
	if seen.IsZero() || seen.Equal(e.UpdatedAt) {
		return nil, nil
	}
	changes, err := v.rest.ListHistory(v.tenant, e.ID, client.HistoryFilter{Type: "endpoint.*", Since: seen.Add(time.Microsecond)}).
		Page(v.asVisitor, client.Paging{Limit: rowsPerPage})
	if err != nil {
		return nil, err
	}
	if changes.NextCursor != nil { // too many to tell
		return settingNames(), nil
	}
	for _, change := range changes.Data {
		fields = append(fields, change.Data.Changed...)
	}
	return fields, nil
}

func saveSettings(v *visit, f *endpointFrame) error {
	patch, faults, status, err := readChanges(v, f.Endpoint)
	if err != nil || len(faults) > 0 {
		return orElse(err, func() error { return renderSettings(v, f, faults, status) })
	}
	e, err := v.rest.UpdateEndpoint(v.asVisitor, v.tenant, v.endpointID(), api.EndpointFields{}, asTyped(patch), client.IfMatch(f.etag))
	if statusOf(err) == http.StatusPreconditionFailed { // a change came after the look for conflicts
		return atEndpoint(saveSettings)(v)
	}
	if err != nil {
		return orElse(faults.blame(err, settingNames()...), func() error { return renderSettings(v, f, faults, faults.status()) })
	}
	n := notice{Text: "The settings were saved.", Caveat: warningOf(e)}
	switch {
	case e.Secret == "":
	case e.PublicKey != "":
		n.Text += " Give the receiver the new public key, which is under Configuration."
		return v.done(f.URL, n)
	default:
		n.SecretLabel, n.Secret, n.Again = "new signing secret", e.Secret, v.mayReveal(e)
	}
	return v.done(f.URL+"/settings", n)
}

// testSettings tests the URL, the headers and the authentication in the form, and saves nothing.
func testSettings(v *visit, f *endpointFrame) error {
	patch, faults, status, err := readChanges(v, f.Endpoint)
	if err != nil {
		return err
	}
	if url, touched := patch["url"]; touched && url == nil {
		faults["url"] = "Give the URL to test."
	}
	if f.Untested = cmp.Or(faults["url"], faults[headersField]); f.Untested == "" {
		maps.DeleteFunc(patch, func(name string, _ any) bool {
			return name != "url" && name != headersField && name != "oauth2" && name != "tls"
		})
		f.Test, err = v.rest.TestEndpoint(v.asVisitor, v.tenant, v.endpointID(), api.PingRequest{}, asTyped(patch))
		if err := faults.blame(err, settingNames()...); err != nil {
			return err
		}
		if f.Test == nil {
			f.Untested = cmp.Or(faults["url"], faults[headersField], faults[""], "See what is marked under Authentication.")
		}
	}
	if status == http.StatusOK {
		status = faults.status()
	}
	return renderSettings(v, f, faults, status)
}
