package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

type eventTypesCommand struct {
	List    listEventTypes    `cmd:"" default:"withargs" help:"List the catalogue: all of it, or what a tenant may get."`
	Get     getEventType      `cmd:"" help:"Print an event type as JSON."`
	Put     putEventType      `cmd:"" help:"Add an event type, or replace it whole."`
	Set     setEventType      `cmd:"" help:"Change some fields of an event type, and keep the others."`
	Delete  deleteEventType   `cmd:"" help:"Remove an event type from the catalogue."`
	Missing missingEventTypes `cmd:"" help:"List the types of the last 30 days that the catalogue lacks."`
}

type listEventTypes struct {
	clientSettings
	IncludeArchived bool `help:"List the archived ones too."`
}

func (c *listEventTypes) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	view := client.EventTypeView{Brief: !c.JSON, IncludeArchived: c.IncludeArchived}
	types := server.ListEventTypes(view)
	if server.tenant != "" {
		types = server.ListTenantEventTypes(server.tenant, view)
	}
	list := newTable()
	err = eachItem(ctx, types, true, 0, func(t shown[api.EventType]) error { return c.addEventType(list, t) })
	if err == nil && list.rows == 0 && !c.JSON {
		fmt.Println("No event types. Add one with: hookline event-types put NAME --description TEXT")
	}
	return errors.Join(err, list.Flush())
}

func (s *clientSettings) addEventType(list *table, t shown[api.EventType]) error {
	if s.JSON {
		return printJSON(t.raw)
	}
	if list.rows == 0 {
		list.row("NAME", "DEPRECATED", "DESCRIPTION")
	}
	var deprecated string
	if t.value.Deprecated {
		deprecated = "yes"
	}
	summary, _, _ := strings.Cut(t.value.Description, "\n")
	if t.value.Archived {
		summary = "(archived) " + summary
	}
	list.row(string(t.value.Name), deprecated, summary)
	return nil
}

// oneEventType is the argument and flags of a command about one entry.
type oneEventType struct {
	Name api.MessageType `arg:"" help:"The type, such as invoice.paid."`
	clientSettings
}

type (
	getEventType    struct{ oneEventType }
	deleteEventType struct{ oneEventType }
	setEventType    struct {
		oneEventType
		eventTypeFlags
	}
	putEventType struct {
		oneEventType
		Entry string `arg:"" optional:"" help:"All its fields as JSON, @FILE, or - for standard input. Flags go on top."`
		eventTypeFlags
	}
	eventTypeFlags struct {
		Description *string `placeholder:"TEXT" help:"What it means."`
		Schema      string  `placeholder:"JSON" help:"A JSON Schema of its data, as JSON or @FILE; null for none."`
		Example     string  `placeholder:"JSON" help:"Data that fits the schema, as JSON or @FILE; null for none."`
		Deprecated  *bool   `negatable:"" help:"Tell readers not to subscribe."`
		Archived    *bool   `negatable:"" help:"Leave it out of lists and of the portal."`
	}
)

func (c *getEventType) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	var reply client.Reply
	if _, err := server.GetEventType(ctx, c.Name, client.Record(&reply)); err != nil {
		return err
	}
	return c.printDocument(reply.Body)
}

func (c *putEventType) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	entry := []byte("{}")
	if c.Entry != "" {
		if entry, err = readJSONArgument(c.Entry); err != nil {
			return err
		}
	}
	return c.put(ctx, server, entry, &c.eventTypeFlags)
}

func (c *setEventType) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	var present client.Reply
	if _, err := server.GetEventType(ctx, c.Name, client.Record(&present)); err != nil {
		return err
	}
	return c.put(ctx, server, present.Body, &c.eventTypeFlags, client.IfMatch(present.ETag()))
}

func (c *oneEventType) put(ctx context.Context, server *connection, entry []byte, flags *eventTypeFlags, options ...client.CallOption) error {
	body, err := flags.onTopOf(entry)
	if err != nil {
		return err
	}
	t, err := show(func(record client.CallOption) (*api.EventType, error) {
		return server.PutEventType(ctx, c.Name, api.EventTypeFields{}, append(options, client.RawBody(body), record)...)
	})
	if err != nil {
		return err
	}
	list := newTable()
	return errors.Join(c.addEventType(list, t), list.Flush())
}

// onTopOf replaces whole fields of an entry, and leaves the others for the server to judge.
func (f *eventTypeFlags) onTopOf(entry []byte) ([]byte, error) {
	var fields map[string]jsontext.Value
	if entry[0] != '{' {
		return nil, errors.New(`the entry is not a JSON object, such as {"description": "…", "schema": {…}, "example": {…}}`)
	}
	if err := json.Unmarshal(entry, &fields); err != nil {
		return nil, errors.New("the entry has a field twice, or a character that is not whole: keep one of each")
	}
	for name, argument := range map[string]string{"schema": f.Schema, "example": f.Example} {
		if argument == "" {
			continue
		}
		text, err := readJSONArgument(argument)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", name, err)
		}
		fields[name] = text
	}
	if f.Deprecated != nil {
		fields["deprecated"] = strconv.AppendBool(nil, *f.Deprecated)
	}
	if f.Archived != nil {
		fields["archived"] = strconv.AppendBool(nil, *f.Archived)
	}
	if f.Description != nil {
		fields["description"], _ = jsontext.AppendQuote(nil, *f.Description) // it mends what is not UTF-8
	}
	return json.Marshal(fields, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))
}

func (c *deleteEventType) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	if err = server.DeleteEventType(ctx, c.Name); err == nil && !c.JSON {
		fmt.Println("Deleted", c.Name)
	}
	return err
}

type missingEventTypes struct{ clientSettings }

func (c *missingEventTypes) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	var reply client.Reply
	missing, err := server.GetMissingEventTypes(ctx, client.Record(&reply))
	switch {
	case err != nil:
		return err
	case missing.More:
		defer fmt.Fprintln(os.Stderr, "These are the most frequent, and there are more.")
	case len(missing.Data) == 0 && !c.JSON:
		fmt.Println("The catalogue has every type of the last 30 days.")
	}
	list := newTable()
	for _, t := range showEach(missing.Data, &reply) {
		if c.JSON {
			err = errors.Join(err, printJSON(t.raw))
			continue
		}
		if list.rows == 0 {
			list.row("NAME", "MESSAGES")
		}
		list.row(string(t.value.Name), strconv.FormatInt(t.value.Messages, 10))
	}
	return errors.Join(err, list.Flush())
}
