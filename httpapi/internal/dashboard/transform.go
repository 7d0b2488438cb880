package dashboard

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/convert"
)

const (
	transformField = "transform"
	// failedSamples and recentSamples are how many stored messages the editor offers.
	failedSamples, recentSamples = 5, 10
	// examplePrefix marks a sample that is a type. Any other is a message's id, or empty for a ping.
	examplePrefix = "type:"
)

var transformSetting = setting{field{
	Name: transformField, Label: "Transform", Control: lines, Wide: true, Placeholder: `{"event": message.type, "id": message.data.id}`,
	Hint: "A CEL expression whose value is the body, or the text of a chat message.",
}, func(e *endpoint) string { return orZero(e.Transform) }, nil}

var ownDataField = field{Name: "data", Label: "Data of your own", Control: lines, Wide: true, Hint: "Optional. JSON in place of that message's."}

type transformPage struct {
	*endpointFrame
	Transform       formField
	Sample, OwnData field
	Faults          fieldErrors
	Preview         transformPreview
}

type transformPreview struct {
	// Request is nil if Fault keeps one from being made.
	Request *api.Preview
	Fault   string
	// Place is nil unless Fault names one.
	Place *faultPlace
	// Data is the message's, and Body the request's, as they are shown.
	Data, Body string
}

// faultPlace is a line of a transform, cut around the fault.
type faultPlace struct {
	Line              int
	Before, At, After string
}

var (
	placeInFault = regexp.MustCompile(`[Ll]ine (\d+), column (\d+): `)
	firstToken   = regexp.MustCompile(`^\.?\w+|^.`)
)

func placeOf(fault, source string) *faultPlace {
	match := placeInFault.FindStringSubmatch(fault)
	if match == nil {
		return nil
	}
	number, _ := strconv.Atoi(match[1])
	column, _ := strconv.Atoi(match[2])
	all := strings.Split(source, "\n")
	if number < 1 || number > len(all) {
		return nil
	}
	text := []rune(all[number-1])
	start := min(max(column-1, 0), len(text))
	at := firstToken.FindString(string(text[start:]))
	return &faultPlace{number, string(text[:start]), cmp.Or(at, " "), string(text[start:])[len(at):]}
}

func showTransform(v *visit, f *endpointFrame) error {
	return renderTransform(v, f, fieldErrors{}, http.StatusOK)
}

// renderTransform previews what the editor holds. A fault that only the preview finds leaves the status as it is.
func renderTransform(v *visit, f *endpointFrame, faults fieldErrors, status int) (err error) {
	if !v.canManage() {
		return errReadOnly
	}
	page := transformPage{endpointFrame: f, Transform: transformEditor(v, f.Endpoint, faults), Faults: faults, OwnData: ownDataField.filled(v, nil)}
	if page.Sample, err = sampleMenu(v, f.Endpoint); err != nil {
		return err
	}
	if page.Preview, err = previewOf(v, page.Transform.Value, page.Sample.Value, page.OwnData.Value); err != nil {
		return err
	}
	setPath(v.r.URL, f.URL+"/transform") // the page's links to itself must not lead to the preview
	return v.render(f.tab("Transform", "endpoint_transform", status), page)
}

func transformEditor(v *visit, e *endpoint, faults fieldErrors) formField {
	saved := transformSetting.show(e)
	editor := formField{field: transformSetting.filled(v, faults), Was: v.input(wasPrefix + transformField)}
	switch {
	case v.lockedOut(e, api.LockTransform):
		editor.Value, editor.Was, editor.Locked, editor.Hint, editor.Placeholder = saved, "", true, "Only the operator can change this.", ""
	case v.r.Method != http.MethodPost:
		editor.Value, editor.Was = saved, saved
	case editor.Error == changedMeanwhile:
		editor.Was, editor.Theirs = saved, cmp.Or(saved, "empty")
	}
	return editor
}

// sampleMenu offers the messages that have failed at the endpoint, the last that it takes, and the examples.
func sampleMenu(v *visit, e *endpoint) (field, error) {
	samples := field{Name: "sample", Label: "Preview with", Control: menu, Wide: true}.filled(v, nil)
	failed, failedErr := v.rest.ListDeliveries(v.tenant, e.ID, client.DeliveryFilter{Status: api.DeliveryFailed, Unrecovered: true}).
		Page(v.asVisitor, client.Paging{Limit: failedSamples})
	recent, recentErr := v.rest.ListMessages(v.tenant, client.MessageFilter{}).Page(v.asVisitor, client.Paging{Limit: recentSamples})
	types, err := v.catalogue()
	if err := cmp.Or(failedErr, recentErr, err); err != nil {
		return samples, err
	}
	offer := func(value, label string) {
		if !slices.ContainsFunc(samples.Choices, func(c choice) bool { return c.Value == value }) {
			samples.Choices = append(samples.Choices, choice{value, label})
		}
	}
	takes := engine.Subscription{EventTypes: convert.Strings[engine.TypePattern](e.EventTypes)}
	for _, d := range failed.Data {
		offer(d.MessageID.String(), "Failed: "+string(d.Type)+" · "+d.MessageID.String())
	}
	for _, m := range recent.Data {
		if !m.Erased && takes.CoversType(engine.MessageType(m.Type)) {
			offer(m.ID.String(), string(m.Type)+" · "+m.ID.String())
		}
	}
	for _, t := range types {
		if t.HasExample && takes.CoversType(engine.MessageType(t.Name)) {
			offer(examplePrefix+string(t.Name), "Example: "+string(t.Name))
		}
	}
	offer("", "A plain ping")
	offer(samples.Value, samples.Value) // newer messages may have taken its place
	if !v.r.Form.Has(samples.Name) {
		samples.Value = samples.Choices[0].Value
	}
	return samples, nil
}

func previewOf(v *visit, source, sample, ownData string) (preview transformPreview, err error) {
	request, data, err := readSample(v, sample)
	if ownData != "" {
		if request.MessageID, request.Data, data = "", []byte(ownData), []byte(ownData); !json.Valid(data) {
			return transformPreview{Fault: `Your own data is not JSON. Write one value, such as {"id": 1}.`}, nil
		}
	}
	if request.Transform = &source; request.MessageID != "" {
		request.Type = ""
	}
	if err == nil {
		preview.Request, err = v.rest.PreviewRequest(v.asVisitor, v.tenant, v.endpointID(), request)
	}
	faults := fieldErrors{}
	switch {
	case statusOf(err) == http.StatusNotFound:
		preview.Fault = "That message is no longer there. Choose another."
	case err != nil:
		if err := faults.blame(err, transformField); err != nil {
			return preview, err
		}
		preview.Fault = cmp.Or(faults[transformField], faults[""])
	case preview.Request.Error != nil:
		preview.Request, preview.Fault = nil, sentence(*preview.Request.Error)
	default:
		preview.Fault, preview.Body = preview.Request.Untransformed, readable([]byte(*preview.Request.Body))
	}
	preview.Place, preview.Data = placeOf(preview.Fault, source), readable(data)
	return preview, nil
}

// readSample names a stored message by its type too, for data that takes the place of its own.
func readSample(v *visit, sample string) (request api.PreviewRequest, data []byte, err error) {
	name, isExample := strings.CutPrefix(sample, examplePrefix)
	switch {
	case sample == "":
		return request, nil, nil
	case isExample && isTypeName(name):
		t, err := v.rest.GetEventType(v.asVisitor, api.MessageType(name))
		if err != nil {
			return request, nil, err
		}
		return api.PreviewRequest{Type: t.Name}, t.Example, nil
	case !isID[api.MessageID](sample):
		return request, nil, errNoSuchPage
	}
	m, err := v.rest.GetMessage(v.asVisitor, v.tenant, api.MessageID(sample))
	if err != nil {
		return request, nil, err
	}
	return api.PreviewRequest{MessageID: m.ID, Type: m.Type}, m.Data, nil
}

func saveTransform(v *visit, f *endpointFrame) error {
	patch, faults, status, err := readChanges(v, f.Endpoint)
	if err != nil || len(faults) > 0 {
		return orElse(err, func() error { return renderTransform(v, f, faults, status) })
	}
	_, err = v.rest.UpdateEndpoint(v.asVisitor, v.tenant, v.endpointID(), api.EndpointFields{}, asTyped(patch), client.IfMatch(f.etag))
	if statusOf(err) == http.StatusPreconditionFailed { // a change came after the look for conflicts
		return atEndpoint(saveTransform)(v)
	}
	if err != nil {
		return orElse(faults.blame(err, transformField), func() error { return renderTransform(v, f, faults, faults.status()) })
	}
	return v.done(f.URL+"/transform", notice{Text: "The transform was saved. Deliveries that have failed get it when you retry or replay them."})
}
