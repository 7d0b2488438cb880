package sviximport

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/fromsvix"
)

// plan is what an endpoint of Svix's is to be in Hookline.
type plan struct {
	*endpoint
	// fields are only those that come from Svix.
	fields api.EndpointFields
	// holds say why it would not behave as it did.
	holds []string
}

func newPlan(e *endpoint, ceilings api.TenantLimits, holds []string) *plan {
	address, _, _ := strings.Cut(e.URL, "#") // which Svix takes, and does not send either
	p := &plan{endpoint: e, holds: holds, fields: api.EndpointFields{
		URL: &address, Name: new(asName(e.Description)), ExternalID: convert.OrNil(e.UID), Metadata: metadataOf(e.Metadata),
		EventTypes: slices.Compact(slices.Sorted(slices.Values(slices.Concat(e.EventTypes, e.FilterTypes)))),
		Channels:   slices.Sorted(slices.Values(e.Channels)), RateLimit: under(e.rate(), ceilings.RateLimit),
	}}
	p.takeKey()
	p.takeHeaders()
	switch {
	case e.Disabled:
		p.fields.Status = new(api.StatusDisabled)
	case len(p.holds) > 0:
		p.fields.Status = new(api.StatusPaused)
	default:
		p.fields.Status = new(api.StatusActive)
	}
	return p
}

// under keeps a value within a tenant's ceiling, which would be in effect anyway.
func under[N int | float64](value, ceiling *N) *N {
	if value == nil || ceiling == nil {
		return value
	}
	return new(min(*value, *ceiling))
}

func (p *plan) takeKey() {
	if strings.HasPrefix(p.Key, "whpk") {
		p.fields.Signature = new(api.SignatureEd25519)
		p.holds = append(p.holds, "Svix does not show its private ed25519 key, so it has a new one: give the receiver the new public_key")
		return
	}
	secret, scheme := fromsvix.Secret(p.Key)
	if key, _ := engine.DecodeKey(strings.TrimPrefix(secret, "whsec_")); len(key) > sha256.BlockSize {
		// Hookline takes no key that long. HMAC uses the hash of one in its place, so the signatures stay the same.
		secret = string(engine.NewSecret(sha256.Sum256(key)))
	}
	p.fields.Secret, p.fields.Signature = &secret, &scheme
}

func (p *plan) takeHeaders() {
	for _, name := range slices.Sorted(slices.Values(p.Sensitive)) {
		p.holds = append(p.holds, fmt.Sprintf("Svix does not show the value of its header %s: set that", name))
	}
	// Each header is tried beside those before it, so that one which Hookline refuses does not cost the whole endpoint.
	trial := engine.Endpoint{Settings: engine.DefaultSettings(), Details: engine.Details{
		URL: "https://example.com", Secret: engine.NewSecret([32]byte{}), Headers: map[string]string{},
	}}
	trial.SvixHeaders, p.fields.Headers = true, map[string]*string{}
	for _, name := range slices.Sorted(maps.Keys(p.Headers)) {
		trial.Headers[name] = p.Headers[name]
		if err := trial.Validate(); err != nil {
			delete(trial.Headers, name)
			p.holds = append(p.holds, "a header is left out: "+err.Error())
			continue
		}
		p.fields.Headers[name] = new(p.Headers[name])
	}
}

// headerMember starts the name of a header among the members, where each counts by itself.
const headerMember = "headers."

// members returns the JSON of each field that is set.
func (p *plan) members() (members map[string]json.RawMessage) {
	members = engine.FieldsOf(&p.fields)
	delete(members, "headers")
	for name, value := range p.fields.Headers {
		members[headerMember+name], _ = json.Marshal(value)
	}
	return members
}

// fingerprints has a short hash for each member.
type fingerprints map[string]string

func (p *plan) fingerprints() fingerprints {
	prints := fingerprints{}
	for name, value := range p.members() {
		hash := sha256.New()
		fmt.Fprintln(hash, p.ID, name, string(value))
		switch {
		case name == "url" || strings.HasPrefix(name, headerMember):
			fmt.Fprintln(hash, p.Key) // or staff, who see these masked, could try out guesses
		case name == "status":
			fmt.Fprintln(hash, p.holds) // a new reason holds it again, although a person has dealt with the earlier ones
			if p.fields.Secret == nil {
				fmt.Fprintln(hash, p.Key)
			}
		}
		prints[name] = base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:6])
	}
	return prints
}

// changedSince returns the sorted names of the members that are new, different or gone.
func (f fingerprints) changedSince(earlier fingerprints) (names []string) {
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(f)), maps.Keys(earlier)) {
		if f[name] != earlier[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ledger is the import's part of an endpoint's private metadata. Its JSON is a stored format.
type ledger struct {
	Prints fingerprints `json:"svix_import"`
}

// ledgerPatch returns the merge patch that sets some fingerprints. One that is empty is removed.
func ledgerPatch(prints fingerprints, names ...string) json.RawMessage {
	changes := map[string]*string{}
	for _, name := range names {
		changes[name] = convert.OrNil(prints[name])
	}
	text, _ := json.Marshal(map[string]map[string]*string{"svix_import": changes})
	return text
}

// printsOf is nil for an endpoint that was not imported.
func printsOf(e *api.Endpoint) fingerprints {
	var l ledger
	_ = json.Unmarshal(e.PrivateMetadata, &l) // what has been spoilt counts as changed
	return l.Prints
}

// giveChoices sets what the operator has chosen for new endpoints, to which fromsvix.SetUp yields. The API shows defaults
// only as they are in effect, so a choice is what differs from Hookline's own.
func giveChoices(fields *api.EndpointFields, defaults *api.EndpointDefaults) {
	own := engine.DefaultSettings()
	fields.Locked = defaults.Locked
	if defaults.Timeout != api.Duration(own.Timeout) {
		fields.Timeout = &defaults.Timeout
	}
	if !slices.Equal(defaults.Retry.Schedule, convert.Numbers[api.Duration](own.Retry.Schedule)) {
		fields.Retry = &api.RetryFields{Schedule: append([]api.Duration{}, defaults.Retry.Schedule...)}
	}
	switch {
	case defaults.Ordering != api.Ordering(own.Ordering), defaults.MaxInFlight == own.InFlightLimit(): // that of an ordering by key that is named
		fields.Ordering = &defaults.Ordering
	case defaults.MaxInFlight > 1:
		fields.MaxInFlight = &defaults.MaxInFlight
	}
}
