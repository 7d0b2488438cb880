package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/go-json-experiment/json"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/internal/setup"
)

type sourcesCommand struct {
	List   listSources  `cmd:"" default:"withargs" help:"List a tenant's sources, with when each last accepted and refused a request."`
	Get    getSource    `cmd:"" help:"Print a source as JSON."`
	Create createSource `cmd:"" help:"Create a source, and print the URL for its sender, or with a broker its id."`
	Set    setSource    `cmd:"" help:"Change some fields of a source, and keep the others."`
	Delete deleteSource `cmd:"" help:"Delete a source. Its messages stay."`

	Parked  listParkedRecords    `cmd:"" help:"List the broker's records that a source has parked, or print one."`
	Retry   retryParkedRecords   `cmd:"" help:"Have parked records judged again."`
	Discard discardParkedRecords `cmd:"" help:"Delete parked records."`
}

type listSources struct{ listFlags }

func (c *listSources) Run(ctx context.Context) error {
	server, err := c.connectToTenant()
	if err != nil {
		return err
	}
	heading := []string{"ID", "NAME", "FROM", "TYPE", "ACCEPTED", "REFUSED", "NOTE"}
	return printList(ctx, &c.listFlags, server.ListSources(server.tenant), heading, func(s *api.Source) []string {
		var refused, why string
		if last := s.LastRefused; last != nil {
			refused, why = localTime(&last.At), last.Detail
		}
		if s.Consumption != nil {
			why = describeConsumption(s.Consumption)
		}
		return []string{s.ID.String(), s.Name, cmp.Or(string(s.Preset), s.Broker.Topic), string(s.Type), localTime(s.LastAcceptedAt), refused, why}
	})
}

func describeConsumption(c *api.SourceConsumption) string {
	text := fmt.Sprintf("%s, lag %d, %d waiting, %d parked", c.State, c.Lag, c.Waiting, c.Parked)
	if c.Problem != "" {
		text += ": " + c.Problem
	}
	return text
}

// oneSource is the argument and flags of a command about one source.
type oneSource struct {
	ID api.SourceID `arg:"" help:"The source's id, as in the list."`
	clientSettings
}

type (
	getSource    struct{ oneSource }
	deleteSource struct{ oneSource }
	setSource    struct {
		oneSource
		sourceFlags
	}
	createSource struct {
		sourceFlags
		clientSettings
	}
	sourceFlags struct {
		Fields           string  `arg:"" optional:"" help:"Any of its fields as JSON, @FILE, or - for standard input. Flags go on top."`
		Preset           *string `placeholder:"SENDER" help:"github, stripe, shopify, slack, svix, supabase or railway."`
		Name             *string `placeholder:"NAME" help:"Tells it apart in the list."`
		Type             *string `placeholder:"TYPE" help:"What its messages' types start with. Default: the preset."`
		Secret           *string `placeholder:"SECRET" xor:"secret" help:"The sender's secret."`
		SecretFile       string  `placeholder:"PATH" xor:"secret" help:"File that holds it."`
		SecondSecret     *string `placeholder:"SECRET" xor:"second" help:"Another that is accepted, during a rotation; '' for none."`
		SecondSecretFile string  `placeholder:"PATH" xor:"second" help:"File that holds it."`

		Broker       *string `placeholder:"URL" help:"Consume nats://host:4222 or kafka://host:9092, and take no requests."`
		Topic        *string `placeholder:"NAME" help:"Its topic or subject."`
		Username     *string `placeholder:"NAME" help:"Who signs in there."`
		PasswordFile string  `placeholder:"PATH" help:"File that holds the password."`
		Paused       *bool   `negatable:"" help:"Leave the records in the broker for now."`
	}
)

// body puts the flags on top of the fields, which it leaves for the server to judge.
func (f *sourceFlags) body() ([]byte, error) {
	fields := map[string]any{}
	if f.Fields != "" {
		text, err := readJSONArgument(f.Fields)
		if err != nil {
			return nil, err
		}
		if text[0] != '{' || json.Unmarshal(text, &fields) != nil {
			return nil, errors.New(`the fields are not a JSON object with each name once, such as {"type": "shop", "verify": {"scheme": "token"}}`)
		}
	}
	for name, value := range map[string]*string{"preset": f.Preset, "name": f.Name, "type": f.Type} {
		if value != nil {
			fields[name] = *value
		}
	}
	put(fields, "broker", "url", f.Broker)
	put(fields, "broker", "topic", f.Topic)
	put(fields, "broker", "username", f.Username)
	put(fields, "broker", "paused", f.Paused)
	if err := errors.Join(putSecret(fields, "verify", "secret", f.Secret, f.SecretFile),
		putSecret(fields, "verify", "second_secret", f.SecondSecret, f.SecondSecretFile), putSecret(fields, "broker", "password", nil, f.PasswordFile)); err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}

func putSecret(fields map[string]any, group, name string, secret *string, path string) error {
	if path != "" {
		text, err := setup.ReadSecret(path)
		if err != nil {
			return err
		}
		secret = &text
	}
	put(fields, group, name, secret)
	return nil
}

// put sets a field of a group, unless the value is nil.
func put[T any](fields map[string]any, group, name string, value *T) {
	if value == nil {
		return
	}
	members, given := fields[group].(map[string]any)
	if !given {
		members = map[string]any{}
	}
	members[name], fields[group] = *value, members
}

// save sends the fields by a call that takes them as its options, and prints the source's URL, or else its id.
func (f *sourceFlags) save(settings *clientSettings, call func(*connection, ...client.CallOption) (*api.Source, error)) error {
	body, err := f.body()
	if err != nil {
		return err
	}
	server, err := settings.connectToTenant()
	if err != nil {
		return err
	}
	var reply client.Reply
	source, err := call(server, client.RawBody(body), client.Record(&reply))
	switch {
	case err != nil:
		return err
	case settings.JSON:
		return printJSON(reply.Body)
	}
	fmt.Println(oneLine(cmp.Or(source.URL, source.ID.String())))
	if source.Verify.Param != "" {
		fmt.Fprintf(os.Stderr, "Give it to the sender with ?%s= and the secret at its end.\n", oneLine(source.Verify.Param))
	}
	if !source.Configured {
		fmt.Fprintf(os.Stderr, "It accepts nothing until it has a secret: give %s one with `hookline sources set` and --secret-file.\n", source.ID)
	}
	return nil
}

func (c *createSource) Run(ctx context.Context) error {
	return c.save(&c.clientSettings, func(server *connection, options ...client.CallOption) (*api.Source, error) {
		return server.CreateSource(ctx, server.tenant, api.SourceFields{}, options...)
	})
}

func (c *setSource) Run(ctx context.Context) error {
	return c.save(&c.clientSettings, func(server *connection, options ...client.CallOption) (*api.Source, error) {
		return server.UpdateSource(ctx, server.tenant, c.ID, api.SourceFields{}, options...)
	})
}

func (c *getSource) Run(ctx context.Context) error {
	server, err := c.connectToTenant()
	if err != nil {
		return err
	}
	var reply client.Reply
	if _, err := server.GetSource(ctx, server.tenant, c.ID, client.Record(&reply)); err != nil {
		return err
	}
	return c.printDocument(reply.Body)
}

func (c *deleteSource) Run(ctx context.Context) error {
	server, err := c.connectToTenant()
	if err != nil {
		return err
	}
	if err = server.DeleteSource(ctx, server.tenant, c.ID); err == nil && !c.JSON {
		fmt.Println("Deleted", c.ID)
	}
	return err
}
