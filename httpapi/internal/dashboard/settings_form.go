package dashboard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/convert"
)

// setting is a field of the endpoint's form. Its Name is its path in the API's JSON.
type setting struct {
	field
	// show is nil for what can be set only on creation.
	show func(*api.Endpoint) string
	// parse turns text into the value for a merge patch. Without it, the text is the value.
	parse func(text, was string) (any, error)
}

type settingGroup struct {
	title, summary string
	settings       []setting
}

type endpoint = api.Endpoint

const (
	noRetries     = "none"
	emptyMeansAll = "With nothing chosen, it gets all events."
)

var yesOrNo = []choice{{"false", "No"}, {"true", "Yes"}}

// settingGroups is the endpoint's form. The groups after the first are folded away.
var settingGroups = []settingGroup{
	{settings: []setting{
		{field{Name: "url", Label: "URL", Control: code, Required: true, Wide: true, Placeholder: "https://example.com/webhooks",
			Hint: "Each message arrives here as a signed POST."}, func(e *endpoint) string { return e.URL }, nil},
		{field{Name: "name", Label: "Name", Control: line, Wide: true, Hint: "Optional. Shown in place of the URL."},
			func(e *endpoint) string { return e.Name }, nil},
		{field{Name: eventTypesField, Label: "Event types", Control: code, Wide: true, Placeholder: "invoice.paid, order.*",
			Hint: "Separated by commas. " + emptyMeansAll}, func(e *endpoint) string { return join(e.EventTypes) }, parseList},
	}},
	{"Request", "Channels, filter, format, timeout, transform and headers", []setting{
		{field{Name: "channels", Label: "Channels", Control: code, Wide: true, Placeholder: "project_7, project_9",
			Hint: "Separated by commas. With any, only messages that have one of them are delivered."}, func(e *endpoint) string { return join(e.Channels) }, parseList},
		{field{Name: "filter", Label: "Filter", Control: lines, Wide: true, Placeholder: "message.data.amount > 100",
			Hint: "A CEL condition. Only messages that meet it are delivered."}, func(e *endpoint) string { return orZero(e.Filter) }, nil},
		{field{Name: "format", Label: "Body", Control: menu, Choices: []choice{
			{"standard", "Type, timestamp and data"}, {"raw", "Data alone"}, {"slack", "Slack message"}, {"discord", "Discord message"},
		}}, func(e *endpoint) string { return string(e.Format) }, nil},
		{field{Name: "timeout", Label: "Timeout", Control: code, Placeholder: "15s", Hint: "For a whole attempt. At most 30s."},
			func(e *endpoint) string { return e.Timeout.String() }, parseDuration},
		transformSetting,
		{field{Name: headersField, Label: "Extra headers", Control: lines, Wide: true, Placeholder: "Authorization: Bearer …",
			Hint: "One on each line. Their values are not shown again."}, showHeaders, parseHeaders},
	}},
	{"Retries", "The schedule and the breaker", []setting{
		{field{Name: "retry.schedule", Label: "Delays between attempts", Control: code, Wide: true,
			Placeholder: join(engine.DefaultSettings().Retry.Schedule), Hint: `Each delay adds an attempt. Write "none" for a single attempt.`},
			func(e *endpoint) string { return cmp.Or(join(e.Retry.Schedule), noRetries) }, parseSchedule},
		{field{Name: "retry.stop_on_4xx", Label: "Give up after a 4xx", Control: menu, Choices: yesOrNo, Hint: "408 and 429 are always retried."},
			func(e *endpoint) string { return strconv.FormatBool(e.Retry.StopOn4xx) }, parseYes},
		{field{Name: "retry.disable_on_exhaustion", Label: "Disable when attempts run out", Control: menu, Choices: yesOrNo},
			func(e *endpoint) string { return strconv.FormatBool(e.Retry.DisableOnExhaustion) }, parseYes},
		{field{Name: "breaker.failures", Label: "Failures that open the breaker", Control: code, Placeholder: "5", Hint: "In a row. 0 turns it off."},
			func(e *endpoint) string { return strconv.Itoa(e.Breaker.Failures) }, parseWhole},
		{field{Name: "breaker.cooldown", Label: "Breaker cooldown", Control: code, Placeholder: "10s", Hint: "The rest before the first probe."},
			func(e *endpoint) string { return e.Breaker.Cooldown.String() }, parseDuration},
	}},
	{"Order and pace", "Ordering, concurrency and rate limit", []setting{
		{field{Name: "ordering", Label: "Ordering", Control: menu, Wide: true, Choices: []choice{
			{"key", "By key: strict within each ordering key"},
			{"strict", "Strict: nothing passes an unfinished delivery"},
			{"best_effort", "Best effort: a failed delivery steps aside"},
		}}, func(e *endpoint) string { return string(e.Ordering) }, nil},
		{field{Name: "max_in_flight", Label: "Requests at once", Control: code, Placeholder: "1", Hint: "Up to 256. Only 1 with strict ordering. Empty means 1, or 16 once By key is chosen."},
			func(e *endpoint) string { return strconv.Itoa(e.MaxInFlight) }, parseWhole},
		{field{Name: "rate_limit", Label: "Attempts a second", Control: code, Placeholder: "No limit"}, showRate, parseRate},
	}},
	{"Signing", "The scheme, and headers for older receivers", []setting{
		{field{Name: "secret", Label: "Signing secret", Control: password, Autocomplete: "new-password", Wide: true,
			Hint: "Leave empty to have one made."}, nil, nil},
		{field{Name: "signature", Label: "Scheme", Control: menu, Wide: true, Choices: []choice{
			{"hmac", "HMAC-SHA256, with a shared secret"}, {"ed25519", "Ed25519, with a public key"},
		}, Hint: "Changing it makes a new key, which signs at once."}, func(e *endpoint) string { return string(e.Signature) }, nil},
		{field{Name: "header_prefix", Label: "Signature headers", Control: menu, Wide: true, Choices: []choice{
			{"webhook", "webhook-*"}, {"svix", "webhook-* and svix-*"},
		}}, func(e *endpoint) string { return string(cmp.Or(e.HeaderPrefix, api.HeaderPrefixWebhook)) }, nil},
		{field{Name: legacyHeader, Label: "Legacy signature header", Control: code, Hint: "Also sends the hex HMAC of the body here."},
			func(e *endpoint) string { return orZero(e.LegacySignature).Header }, nil},
		{field{Name: "legacy_signature.prefix", Label: "Legacy signature prefix", Control: code, Placeholder: "sha256="},
			func(e *endpoint) string { return orZero(e.LegacySignature).Prefix }, nil},
		{field{Name: "legacy_signature.type_header", Label: "Legacy type header", Control: code},
			func(e *endpoint) string { return orZero(e.LegacySignature).TypeHeader }, nil},
		{field{Name: "legacy_signature.id_header", Label: "Legacy id header", Control: code},
			func(e *endpoint) string { return orZero(e.LegacySignature).IDHeader }, nil},
	}},
	proofGroup,
	{"Your own data", "An external id and metadata", []setting{
		{field{Name: "external_id", Label: "External id", Control: code, Wide: true, Hint: "Unique among these endpoints."},
			func(e *endpoint) string { return orZero(e.ExternalID) }, nil},
		{field{Name: "metadata", Label: "Metadata", Control: lines, Wide: true, Placeholder: `{"team": "billing"}`},
			func(e *endpoint) string { return showJSON(e.Metadata) }, parseMetadata},
	}},
	{staffGroup, "Locks, and notes that the tenant cannot see", []setting{
		{field{Name: "locked", Label: "Locked fields", Control: checks, Choices: lockChoices, Hint: "The tenant sees these, and cannot change them."},
			func(e *endpoint) string { return join(e.Locked) }, parseList},
		{field{Name: "private_metadata", Label: "Private metadata", Control: lines, Wide: true, Placeholder: `{"plan": "enterprise"}`},
			func(e *endpoint) string { return showJSON(e.PrivateMetadata) }, parseMetadata},
	}},
}

const (
	staffGroup   = "For staff"
	headersField = "headers"
	legacyHeader = "legacy_signature.header"
	// wasPrefix names the hidden copy of what a field first showed. Only fields that differ from it are
	// sent, so that saving neither undoes someone else's change nor fixes a default in place.
	wasPrefix = "was:"
)

// object is a JSON merge patch.
type object = map[string]any

// readSettings returns the changes in the posted form.
func readSettings(v *visit, faults fieldErrors) object {
	v.foldPicks()
	patch := object{}
	for _, group := range settingGroups {
		for _, s := range group.settings {
			text, was := s.typed(v), v.input(wasPrefix+s.Name)
			if text == was {
				continue
			}
			value, err := s.value(text, was)
			if err != nil {
				faults[s.Name] = sentence(err.Error())
			}
			into, name := patch, s.Name
			if parent, child, nested := strings.Cut(s.Name, "."); nested {
				if into, _ = patch[parent].(object); into == nil {
					into = object{}
				}
				patch[parent], name = into, child
			}
			into[name] = value
		}
	}
	if v.input(legacyHeader) == "" && v.input(wasPrefix+legacyHeader) != "" {
		patch["legacy_signature"] = nil
	}
	if v.input(tokenURLField) == "" && v.input(wasPrefix+tokenURLField) != "" {
		patch["oauth2"] = nil
	}
	readSavedHeaders(v, patch, faults)
	return patch
}

// value is nil for an emptied field, which resets it.
func (s setting) value(text, was string) (any, error) {
	switch {
	case text == "":
		return nil, nil
	case s.parse == nil:
		return text, nil
	default:
		return s.parse(text, was)
	}
}

// read is show in the words of a menu's choices.
func (s setting) read(e *endpoint) string {
	value := s.show(e)
	if s.member() == "tls" {
		return tellCertificates(value)
	}
	for _, c := range s.Choices {
		if c.Value == value {
			return c.Label
		}
	}
	return value
}

// member is the field of the API that holds the setting.
func (s setting) member() string {
	member, _, _ := strings.Cut(s.Name, ".")
	return member
}

// touched reports whether the posted form changes the setting.
func (s setting) touched(v *visit) bool {
	return s.typed(v) != v.input(wasPrefix+s.Name) || (s.Name == headersField && len(headerChoices(v)) > 0)
}

func allSettings() (settings []setting) {
	for _, group := range settingGroups {
		settings = append(settings, group.settings...)
	}
	return settings
}

func settingNames() []string {
	return convert.Each(allSettings(), func(s setting) string { return s.Name })
}

type formGroup struct {
	Title, Summary string
	Open           bool
	Fields         []formField
}

type formField struct {
	field
	Was string
	// Theirs is someone else's value, with which the visitor's conflicts.
	Theirs string
	// Saved holds the headers that are there already, if this is the field for more.
	Saved []savedHeader
	// Picker holds the boxes of the event types, if this is the field for more.
	Picker *pick
}

// settingsForm shows an endpoint, which has no id if it is new, with whatever the visitor has posted over it.
func settingsForm(v *visit, e *endpoint, faults fieldErrors, offer *offer) []formGroup {
	var groups []formGroup
	for _, group := range settingGroups {
		if group.title == staffGroup && !v.who.Admin {
			continue
		}
		shown := formGroup{Title: group.title, Summary: group.summary}
		for _, s := range group.settings {
			f := formField{field: s.filled(v, faults)}
			switch {
			case s.show == nil && e.ID != "":
				continue
			case s.show == nil:
			case v.lockedOut(e, api.Lock(s.member())):
				f.Value, f.Locked, f.Hint, f.Placeholder = s.show(e), true, "Only the operator can change this.", ""
			case s.Name == headersField:
				if f.Saved = savedHeaders(v, e); f.Saved != nil {
					f.Label = "Add headers"
				}
			case s.touched(v):
				f.Was = s.show(e) // any conflict with that is on this page
				if f.Error == changedMeanwhile {
					f.Theirs = cmp.Or(s.read(e), "empty")
				}
			default:
				f.Value, f.Was = s.show(e), s.show(e)
			}
			offer.fit(&f)
			shown.Open = shown.Open || f.Error != "" || s.touched(v)
			shown.Fields = append(shown.Fields, f)
		}
		groups = append(groups, shown)
	}
	return groups
}

func parseList(text, _ string) (any, error) {
	items := splitList[string](text)
	if items == nil {
		return nil, errors.New("this holds only commas: name something, or leave the field empty")
	}
	return items, nil
}

func parseYes(text, _ string) (any, error) { return text == "true", nil }

// parseDuration allows the spaces that people put before a unit.
func parseDuration(text, _ string) (any, error) {
	duration := new(api.Duration)
	return duration, duration.UnmarshalText([]byte(strings.ReplaceAll(text, " ", "")))
}

// spaceBeforeUnit tells "5 m", which is one delay, from "5s 5m".
var spaceBeforeUnit = regexp.MustCompile(`(\d) +([a-z])`)

func parseSchedule(text, _ string) (any, error) {
	if strings.EqualFold(text, noRetries) {
		return []api.Duration{}, nil
	}
	delays := splitList[string](spaceBeforeUnit.ReplaceAllString(text, "$1$2"))
	if delays == nil {
		return nil, fmt.Errorf(`give delays such as "5s, 5m", or %q for a single attempt`, noRetries)
	}
	schedule := make([]api.Duration, len(delays))
	for i, delay := range delays {
		if err := schedule[i].UnmarshalText([]byte(delay)); err != nil {
			return nil, err
		}
	}
	return schedule, nil
}

func parseWhole(text, _ string) (any, error) {
	number, err := strconv.Atoi(text)
	if err != nil {
		return nil, errors.New("write a whole number")
	}
	return number, nil
}

func showRate(e *endpoint) string {
	if e.RateLimit == nil {
		return ""
	}
	return strconv.FormatFloat(*e.RateLimit, 'f', -1, 64)
}

func parseRate(text, _ string) (any, error) {
	rate, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(rate) || math.IsInf(rate, 0) {
		return nil, errors.New("write a number, such as 10 or 0.5")
	}
	return rate, nil
}

func showJSON(metadata json.RawMessage) string {
	var text bytes.Buffer
	if json.Indent(&text, metadata, "", "  ") != nil || text.String() == "null" || text.String() == "{}" {
		return ""
	}
	return text.String()
}

func parseMetadata(text, was string) (any, error) {
	before, after := jsontext.Value(cmp.Or(was, "{}")), jsontext.Value(text)
	if !before.IsValid() || !after.IsValid() || after.Kind() != '{' { // the library panics on what is not JSON
		return nil, errors.New(`write a JSON object, such as {"team": "billing"}`)
	}
	patch, err := jsonpatch.CreateMergePatch(before, after)
	return json.RawMessage(patch), err
}
