package dashboard

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/internal/convert"
)

const (
	sourcesSection = "Sources"
	sourceSecret   = "verify.secret"
	secondSecret   = "verify.second_secret"
	proofPrefix    = "verify.prefix"
	tolerance      = "verify.tolerance"
	successStatus  = "success_status"
)

// A source's fields are named by their paths in the API's JSON. With a preset, sourceBasics are all that it takes.
var (
	sourceBasics = []field{
		{Name: "preset", Label: "Sender", Control: menu, Choices: []choice{
			{"", "Another, described below"}, {"github", "GitHub"}, {"stripe", "Stripe"}, {"shopify", "Shopify"}, {"slack", "Slack"},
			{"svix", "Svix, Clerk or Resend"}, {"supabase", "Supabase"}, {"railway", "Railway"},
		}},
		{Name: "name", Label: "Name", Control: line},
		{Name: sourceSecret, Label: "Secret", Control: password, Autocomplete: "new-password", Wide: true,
			Hint: "It is not shown again. Leave this empty to keep the present one, or to give it later."},
	}
	secondSecretField = field{Name: secondSecret, Label: "Second secret", Control: password, Autocomplete: "new-password", Wide: true,
		Hint: "Accepted as well, while the sender changes over. Then make it the secret above, and drop this one."}
	endRotationField = field{Name: "end_rotation", Label: "Two secrets are accepted", Control: checks, Choices: []choice{{"yes", "Drop the second"}}}

	sourceDetails = []field{
		{Name: "type", Label: "Type of its messages", Control: code, Placeholder: "shop"},
		{Name: "verify.scheme", Label: "The sender proves itself with", Control: menu, Choices: []choice{
			{"", "What the chosen sender uses"}, {"standard", "A Standard Webhooks signature"}, {"hmac", "An HMAC-SHA256 in a header"}, {"token", "The secret itself, as a token"},
		}},
		{Name: "verify.header", Label: "Header with the proof", Control: code, Placeholder: "X-Signature", Hint: "For an HMAC, or a token that is no bearer token."},
		{Name: proofPrefix, Label: "Prefix in that header", Control: code, Placeholder: "sha256="},
		{Name: "verify.param", Label: "Or, for a token, a query parameter", Control: code},
		{Name: "verify.signed", Label: "What the HMAC covers", Control: code, Placeholder: "{timestamp}.{body}", Hint: "Empty for the body alone."},
		{Name: "verify.timestamp_header", Label: "Header with that timestamp", Control: code, Hint: "Empty if it follows t= beside the proof."},
		{Name: tolerance, Label: "How old a timestamp may be", Control: code, Placeholder: "5m"},
		{Name: "type_header", Label: "Header that completes the type", Control: code, Placeholder: "X-Event", Hint: "Its value follows the type, after a dot."},
		{Name: "type_pointer", Label: "Or a pointer to that in the body", Control: code, Placeholder: "/type"},
		{Name: "id_header", Label: "Header with an id", Control: code, Placeholder: "X-Delivery", Hint: "Repeats of an id are dropped."},
		{Name: "id_pointer", Label: "Or a pointer to the id in the body", Control: code, Placeholder: "/id"},
		{Name: "ordering_key_header", Label: "Header with an ordering key", Control: code},
		{Name: "ordering_key_pointer", Label: "Or a pointer to that key in the body", Control: code},
		{Name: successStatus, Label: "Status of success", Control: menu, Choices: []choice{{"", "The usual: 202"}, {"200", "200"}}},
		{Name: "handshake", Label: "Handshake", Control: menu, Choices: []choice{{"", "None"}, {"slack", "Slack's"}}},
	}
	sourceFields = slices.Concat(sourceBasics, []field{secondSecretField}, sourceDetails)

	inboundForm = sourceForm{fields: sourceFields, render: renderSource, read: readSource, created: "The source was created. Give its address to the sender."}
)

// sourceForm is that of one kind of source: one that is posted to, or one with a broker.
type sourceForm struct {
	fields  []field
	render  func(*visit, *api.Source, fieldErrors) error
	read    func(*visit) client.CallOption
	created string
}

func formOf(s *api.Source) *sourceForm {
	if s.Consumption != nil {
		return &brokerForm
	}
	return &inboundForm
}

func (v *visit) sourceID() api.SourceID { return api.SourceID(v.r.PathValue("source")) }

func (v *visit) sourcesURL() string { return Root + v.tenantPath() + "/sources" }

func listSources(v *visit) error {
	sources, err := list(v, v.rest.ListSources(v.tenant))
	if err != nil {
		return err
	}
	return v.render(screen{Template: "sources", Title: sourcesSection, Section: sourcesSection}, sources)
}

func (f *sourceForm) blank(v *visit) error { return f.render(v, nil, nil) }

// atSource fetches the source in the path, with its ETag.
func atSource(page func(*visit, *api.Source, string) error) handler {
	return func(v *visit) error {
		var reply client.Reply
		s, err := v.rest.GetSource(v.asVisitor, v.tenant, v.sourceID(), client.Record(&reply))
		if err != nil {
			return err
		}
		return page(v, s, reply.ETag())
	}
}

func showSource(v *visit, s *api.Source, etag string) error {
	v.prefill(map[string]string{
		etagField: etag, "name": s.Name, "type": string(s.Type), "verify.scheme": string(s.Verify.Scheme), sourceSecret: "",
		"verify.header": s.Verify.Header, "verify.prefix": s.Verify.Prefix, "verify.param": s.Verify.Param,
		"type_header": s.TypeHeader, "type_pointer": s.TypePointer, "id_header": s.IDHeader, "id_pointer": s.IDPointer,
		"preset": string(s.Preset), "verify.signed": s.Verify.Signed, "verify.timestamp_header": s.Verify.TimestampHeader, "handshake": string(s.Handshake),
		secondSecret: "", successStatus: strconv.Itoa(s.SuccessStatus),
		"ordering_key_header": s.OrderingKeyHeader, "ordering_key_pointer": s.OrderingKeyPointer, "tenant_header": s.TenantHeader, "tenant_pointer": s.TenantPointer,
	})
	prefillBroker(v, &s.Broker)
	if s.Verify.Tolerance != 0 {
		v.r.Form.Set(tolerance, s.Verify.Tolerance.String())
	}
	return formOf(s).render(v, s, nil)
}

// renderSource takes nil for a new one.
func renderSource(v *visit, s *api.Source, faults fieldErrors) error {
	if !v.who.Admin {
		return errReadOnly
	}
	form := recordForm{Title: "New source", Action: v.sourcesURL() + "/new", Back: v.sourcesURL(), Faults: faults}
	form.add(v, sourceBasics...)
	if s != nil {
		form.Source, form.Unfolded = s, s.Preset == ""
		if s.Configured {
			form.add(v, secondSecretField)
		}
		if s.Verify.SecondSecret != "" {
			form.add(v, endRotationField)
		}
		form.Title, form.Action = cmp.Or(s.Name, string(s.Type)), v.sourcesURL()+"/"+s.ID.String()
		form.Delete, form.Loss = form.Action+"/delete", "Its address stops working at once. Its messages stay."
	}
	for _, f := range sourceDetails {
		if f = f.filled(v, faults); f.Name == proofPrefix {
			f.Value = v.r.Form.Get(f.Name)
		}
		form.Folded, form.Unfolded = append(form.Folded, f), form.Unfolded || f.Error != ""
	}
	return form.render(v, sourcesSection)
}

// readSource returns every field, so that an emptied one is cleared, but a secret only if one was typed.
func readSource(v *visit) client.CallOption {
	verify := object{}
	source := object{"verify": verify}
	for _, f := range sourceFields {
		name, nested := strings.CutPrefix(f.Name, "verify.")
		switch text := v.input(f.Name); {
		case f.Name == secondSecret && v.input(endRotationField.Name) != "", f.Name == tolerance && text == "":
			verify[name] = nil
		case f.Control == password && text == "":
		case f.Name == successStatus:
			source[name], _ = strconv.Atoi(text)
		case f.Name == proofPrefix && text != "": // one such as "Token " ends in a space
			verify[name] = v.r.Form.Get(f.Name)
		case nested:
			verify[name] = text
		default:
			source[name] = text
		}
	}
	return asTyped(source)
}

func (f *sourceForm) create(v *visit) error {
	s, err := v.rest.CreateSource(v.asVisitor, v.tenant, api.SourceFields{}, f.read(v))
	if err != nil {
		return f.refuse(v, nil, err)
	}
	return v.done(v.sourcesURL()+"/"+s.ID.String(), savedSource(s, f.created))
}

func saveSource(v *visit, present *api.Source, _ string) error {
	s, err := v.rest.UpdateSource(v.asVisitor, v.tenant, present.ID, api.SourceFields{}, append(v.ifUnchanged(), formOf(present).read(v))...)
	if err != nil {
		return formOf(present).refuse(v, present, err)
	}
	return v.done(v.sourcesURL(), savedSource(s, "The source was saved."))
}

func savedSource(s *api.Source, text string) notice {
	if !s.Configured {
		return notice{Text: text, Caveat: "It accepts nothing until it has a secret."}
	}
	return notice{Text: text}
}

func (f *sourceForm) refuse(v *visit, s *api.Source, err error) error {
	if statusOf(err) == http.StatusPreconditionFailed {
		return f.render(v, s, v.overtaken())
	}
	faults := fieldErrors{}
	names := convert.Each(f.fields, func(f field) string { return f.Name })
	slices.Reverse(names) // a part of a group before the group
	return orElse(faults.blame(err, names...), func() error { return f.render(v, s, faults) })
}

func deleteSource(v *visit) error {
	if err := v.rest.DeleteSource(v.asVisitor, v.tenant, v.sourceID()); err != nil {
		return err
	}
	return v.done(v.sourcesURL(), notice{Text: "The source was deleted."})
}
