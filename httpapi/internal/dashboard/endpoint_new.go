package dashboard

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

// maxWarnings is how many fit into a notice.
const maxWarnings = 3

func showNewEndpoint(v *visit) error {
	v.foldPicks() // a type's page links here with its own
	return renderNewEndpoint(v, nil)
}

// renderNewEndpoint shows the settings form of the endpoint that the defaults would make.
func renderNewEndpoint(v *visit, faults fieldErrors) error {
	if !v.canManage() {
		return errReadOnly
	}
	e, err := v.defaultEndpoint()
	if err != nil {
		return err
	}
	offered, err := v.offer()
	if err != nil {
		return err
	}
	page := struct {
		*offer
		URL      formField
		Events   formField
		Advanced []formGroup
		Open     bool
		Faults   fieldErrors
	}{offer: offered, Faults: faults}
	unchosen := emptyMeansAll
	if !slices.Contains(e.EventTypes, "*") {
		unchosen = "With nothing chosen, it gets " + join(e.EventTypes) + "."
	}
	if !v.lockedOut(e, api.LockEventTypes) {
		e.EventTypes = nil // a default that was ticked would have to be cleared before any choice counts
	}
	page.Advanced = settingsForm(v, e, faults, offered)
	basics := &page.Advanced[0]
	page.URL, page.Events = basics.take("url"), basics.take(eventTypesField)
	page.Events.Hint = strings.Replace(page.Events.Hint, emptyMeansAll, unchosen, 1)
	page.Open = slices.ContainsFunc(page.Advanced[1:], func(g formGroup) bool { return g.Open }) ||
		slices.ContainsFunc(basics.Fields, func(f formField) bool { return f.Error != "" || f.Value != f.Was })
	return v.render(screen{Template: "endpoint_new", Title: "New endpoint", Section: endpointsSection, Status: faults.status()}, page)
}

func (v *visit) defaultEndpoint() (*endpoint, error) {
	var reply client.Reply
	if _, err := v.rest.GetEndpointDefaults(v.asVisitor, v.tenant, client.Record(&reply)); err != nil {
		return nil, err
	}
	e := &endpoint{}
	err := json.Unmarshal(reply.Body, e) // they are some of its fields
	// What each endpoint has for itself is locked only once it exists.
	e.Locked = slices.DeleteFunc(e.Locked, func(l api.Lock) bool { return l == api.LockURL || l == api.LockExternalID || l == api.LockSecret })
	return e, err
}

// take moves a field out of the group.
func (g *formGroup) take(name string) formField {
	i := slices.IndexFunc(g.Fields, func(f formField) bool { return f.Name == name })
	taken := g.Fields[i]
	g.Fields = slices.Delete(g.Fields, i, i+1)
	return taken
}

func createEndpoint(v *visit) error {
	faults := fieldErrors{}
	fields := readSettings(v, faults)
	if len(faults) > 0 {
		return renderNewEndpoint(v, faults)
	}
	e, err := v.rest.CreateEndpoint(v.asVisitor, v.tenant, api.EndpointFields{}, asTyped(fields))
	if err != nil {
		return orElse(faults.blame(err, settingNames()...), func() error { return renderNewEndpoint(v, faults) })
	}
	n := notice{Text: "The endpoint was created.", Caveat: warningOf(e)}
	if v.input("secret") == "" && e.PublicKey == "" {
		n.SecretLabel, n.Secret, n.Again = "signing secret", e.Secret, v.mayReveal(e)
	}
	return v.done(endpointURL(e)+"/setup", n)
}

func warningOf(e *endpoint) string {
	var sentences []string
	for _, w := range e.Warnings[:min(len(e.Warnings), maxWarnings)] {
		sentences = append(sentences, sentence(cut([]byte(w.Detail), maxSummary)))
	}
	return strings.Join(sentences, " ")
}
