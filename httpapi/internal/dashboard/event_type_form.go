package dashboard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

// newEventTypePath is not below eventTypesPath, where any word may be a type.
const newEventTypePath = Root + "/new-event-type"

var (
	typeNameField = field{Name: "name", Label: "Name", Control: code, Required: true, Wide: true, Placeholder: "invoice.paid", Hint: "The type, as it is published."}

	eventTypeFields = []field{
		{Name: "description", Label: "Description", Control: lines, Wide: true, Hint: "When it is sent. Lists show the first line."},
		{Name: "schema", Label: "Schema", Control: lines, Wide: true, Placeholder: `{"type": "object", "properties": {"id": {"type": "string"}}}`,
			Hint: "Optional. A JSON Schema of the data, from which the fields are listed. Messages are not checked against it."},
		{Name: "example", Label: "Example", Control: lines, Wide: true, Placeholder: `{"id": "in_1"}`, Hint: "Optional. Data that fits the schema. Tests of this type send it."},
		{Name: "deprecated", Label: "Deprecated", Control: menu, Choices: yesOrNo, Hint: "Tells customers not to choose it. Delivery goes on."},
		{Name: "archived", Label: "Archived", Control: menu, Choices: yesOrNo, Hint: "Leaves it out of what customers choose from. Delivery goes on."},
	}
)

func eventTypePath(name api.MessageType) string {
	return eventTypesPath + "/" + url.PathEscape(string(name))
}

func eventTypeURL(name api.MessageType) string { return Root + eventTypePath(name) }

func editEventType(v *visit) error {
	var reply client.Reply
	t, err := v.rest.GetEventType(v.asVisitor, v.typeName(), client.Record(&reply))
	if err != nil {
		return err
	}
	v.prefill(map[string]string{
		etagField: reply.ETag(), "description": t.Description, "schema": indented(t.Schema), "example": indented(t.Example),
		"deprecated": strconv.FormatBool(t.Deprecated), "archived": strconv.FormatBool(t.Archived),
	})
	return renderEventTypeForm(v, nil)
}

func newEventType(v *visit) error { return renderEventTypeForm(v, nil) }

func renderEventTypeForm(v *visit, faults fieldErrors) error {
	if !v.who.Admin {
		return errReadOnly
	}
	form := recordForm{Title: "New event type", Action: newEventTypePath, Back: Root + eventTypesPath, Faults: faults}
	if name := v.typeName(); name == "" {
		form.add(v, typeNameField)
	} else {
		form.Title, form.Action, form.Back = string(name), eventTypeURL(name)+"/edit", eventTypeURL(name)
		form.Delete, form.Loss = eventTypeURL(name)+"/delete", "Its page goes. Messages of this type are delivered as before."
	}
	form.add(v, eventTypeFields...)
	return form.render(v, eventTypesSection)
}

func saveEventType(v *visit) error {
	name, faults := cmp.Or(v.typeName(), api.MessageType(v.input("name"))), fieldErrors{}
	fields := api.EventTypeFields{
		Description: v.input("description"), Schema: v.inputJSON("schema", faults), Example: v.inputJSON("example", faults), Deprecated: v.input("deprecated") == "true",
		Archived: v.input("archived") == "true",
	}
	if v.typeName() == "" {
		if _, err := v.rest.GetEventType(v.asVisitor, name); err == nil {
			faults["name"] = "The catalogue has this type already. Edit it on its own page."
		}
	}
	if len(faults) > 0 {
		return renderEventTypeForm(v, faults)
	}
	_, err := v.rest.PutEventType(v.asVisitor, name, fields, v.ifUnchanged()...)
	if statusOf(err) == http.StatusPreconditionFailed {
		return renderEventTypeForm(v, v.overtaken())
	}
	if err != nil {
		return orElse(faults.blame(err, "name", "description", "schema", "example"), func() error { return renderEventTypeForm(v, faults) })
	}
	return v.done(eventTypeURL(name), notice{Text: "The event type was saved."})
}

// inputJSON returns nil for an empty field.
func (v *visit) inputJSON(name string, faults fieldErrors) json.RawMessage {
	text := v.input(name)
	if text == "" {
		return nil
	}
	if _, err := jsontext.AppendFormat(nil, []byte(text)); err != nil {
		faults[name] = "This is not JSON."
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			faults[name] = fmt.Sprintf("This is not JSON, in line %d: %s.", strings.Count(text[:min(int(syntax.ByteOffset), len(text))], "\n")+1, syntax.Err)
		}
	}
	return json.RawMessage(text)
}

func deleteEventType(v *visit) error {
	if err := v.rest.DeleteEventType(v.asVisitor, v.typeName()); err != nil {
		return err
	}
	return v.done(Root+eventTypesPath, notice{Text: "The event type was deleted."})
}
