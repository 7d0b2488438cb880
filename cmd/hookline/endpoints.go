package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strconv"
	"time"

	"github.com/alecthomas/kong"
	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

type endpointsCommand struct {
	List      listEndpoints    `cmd:"" default:"withargs" help:"List endpoints with their health: a tenant's, or all."`
	Create    createEndpoint   `cmd:"" help:"Create an endpoint, and print its secret."`
	Defaults  endpointDefaults `cmd:"" help:"Print the settings that a new endpoint would have."`
	Get       getEndpoint      `cmd:"" help:"Print an endpoint as JSON."`
	Update    updateEndpoint   `cmd:"" help:"Change an endpoint with a JSON merge patch."`
	Pause     pauseEndpoint    `cmd:"" help:"Collect deliveries, and send none."`
	Resume    resumeEndpoint   `cmd:"" help:"Make an endpoint active, and close its breaker."`
	Lock      lockFields       `cmd:"" help:"Keep tokens from changing some of an endpoint's fields."`
	Unlock    unlockFields     `cmd:"" help:"Let tokens change them again."`
	Secret    revealSecret     `cmd:"" help:"Print an endpoint's signing secret, where HOOKLINE_REVEAL_SECRETS allows it."`
	Rotate    rotateSecret     `cmd:"" help:"Replace an endpoint's signing secret, and print the new one."`
	Test      testEndpoint     `cmd:"" help:"Send a test ping, and exit 1 if it fails."`
	Transform setTransform     `cmd:"" help:"Set the CEL expression that makes an endpoint's bodies."`
	Preview   previewRequest   `cmd:"" help:"Print the request that a message would get, and send nothing."`
	Delete    deleteEndpoint   `cmd:"" help:"Delete an endpoint, and cancel its backlog."`
}

type listEndpoints struct {
	Status string `placeholder:"STATUS" help:"Only those that are active, paused or disabled."`
	Health string `placeholder:"HEALTH" help:"Only those that are behind, failing, unhealthy (also losing messages, stuck, paused or disabled) or healthy."`
	Sort   string `placeholder:"BY" help:"severity, backlog, backlog_age or failure_rate, the worst first. Default: created, the oldest first."`
	Limit  int    `short:"n" placeholder:"COUNT" help:"List no more than this. Default: all."`
	clientSettings
}

func (c *listEndpoints) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	list := newTable()
	filter := client.EndpointFilter{Status: api.EndpointStatus(c.Status), Health: api.EndpointHealth(c.Health), Sort: api.EndpointSort(c.Sort)}
	oldestFirst := filter.Sort == "" || filter.Sort == api.SortCreated
	err = eachItem(ctx, endpointsOf(server, filter), oldestFirst, c.Limit, func(e shown[api.Endpoint]) error {
		if c.JSON {
			return printJSON(e.raw)
		}
		addEndpointRow(list, e.value)
		return nil
	})
	switch {
	case err != nil || list.rows > 0 || c.JSON:
	case c.Status+c.Health != "":
		fmt.Println("No endpoint matches.")
	default:
		fmt.Println("No endpoints. Add one with: hookline endpoints create --tenant NAME URL")
	}
	return errors.Join(err, list.Flush())
}

// endpointsOf are those of the connection's tenant or, without one, of all.
func endpointsOf(server *connection, filter client.EndpointFilter) client.List[api.Endpoint] {
	if server.tenant == "" {
		return server.ListAllEndpoints(filter)
	}
	return server.ListEndpoints(server.tenant, filter)
}

func addEndpointRow(list *table, e *api.Endpoint) {
	if list.rows == 0 {
		list.row("ID", "TENANT", "STATUS", "BREAKER", "PENDING", "OLDEST", "DRAIN", "LIMITED BY", "FAILED", "LAST SUCCESS", "NAME", "URL")
	}
	status := string(e.Status)
	if e.DisabledBy != nil && *e.DisabledBy == api.ByAdmin {
		status += " (by the admin)"
	} else if e.DisabledReason != nil {
		status += " (" + string(*e.DisabledReason) + ")"
	}
	h := &e.Health
	if e.Status == api.StatusActive && h.BehindSince != nil {
		status += " (behind)"
	}
	if h.Lost > 0 {
		status += " (losing)"
	}
	var oldest, drain, limit, failed string
	if h.OldestPendingAt != nil {
		oldest = max(0, time.Since(*h.OldestPendingAt)).Round(time.Second).String()
	}
	if h.DrainRate != nil && h.LimitedBy != nil {
		drain, limit = perSecond(*h.DrainRate), string(*h.LimitedBy)
	}
	if h.SuggestedMaxInFlight != nil {
		limit += fmt.Sprintf(" (try %d)", *h.SuggestedMaxInFlight)
	}
	if h.FailureRate != nil {
		failed = fmt.Sprintf("%.1f%%", *h.FailureRate*100)
	}
	list.row(e.ID.String(), string(e.Tenant), status, string(h.Breaker), strconv.FormatInt(h.Pending, 10),
		oldest, drain, limit, failed, localTime(h.LastSuccessAt), e.Name, e.URL)
}

func (s *clientSettings) printEndpoint(e shown[api.Endpoint]) error {
	for _, warning := range e.value.Warnings {
		fmt.Fprintln(os.Stderr, "Warning:", oneLine(warning.Detail))
	}
	if s.JSON {
		return printJSON(e.raw)
	}
	list := newTable()
	addEndpointRow(list, e.value)
	err := list.Flush()
	printExpiry(e.value.TLS)
	if e.value.Secret != "" {
		fmt.Println("\nKeep its secret:", e.value.Secret)
		printPublicKey(e.value.PublicKey)
	}
	return err
}

func printPublicKey(key string) {
	if key != "" {
		fmt.Println("That is a private key. The receiver gets only the public key:", key)
	}
}

type createEndpoint struct {
	Target       string            `arg:"" name:"url" help:"Where its webhooks go."`
	Name         *string           `placeholder:"NAME" help:"A name for people."`
	EventTypes   []api.TypePattern `placeholder:"TYPE" help:"The types that it gets, such as invoice.*. Default: all."`
	Channels     []api.Channel     `placeholder:"NAME" help:"Get only the messages that have one of these channels."`
	Secret       *string           `placeholder:"SECRET" help:"Its signing secret. Default: a new one."`
	Transform    *string           `placeholder:"CEL" help:"An expression whose value is the body, or @FILE."`
	HeaderPrefix *api.HeaderPrefix `placeholder:"PREFIX" help:"svix also sends svix-id, svix-timestamp and svix-signature."`
	Fields       string            `default:"{}" placeholder:"JSON" help:"Any other fields, as JSON or @FILE."`
	DryRun       bool              `help:"Check the fields, and create nothing."`
	proofFlags
	clientSettings
}

func (c *createEndpoint) Run(ctx context.Context) error {
	server, err := c.connectToTenant()
	if err != nil {
		return err
	}
	fields, err := readJSONArgument(c.Fields)
	if err != nil || fields[0] != '{' {
		return fmt.Errorf("--fields: %w", cmp.Or(err, errors.New("not a JSON object")))
	}
	if !jsontext.Value(fields).IsValid() { // merging would keep the last of two
		return errors.New("--fields: a field is given twice, or a character is not whole: keep one of each")
	}
	transform, err := readTransform(c.Transform)
	if err != nil {
		return err
	}
	flags, _ := json.Marshal(api.EndpointFields{URL: &c.Target, Transform: transform, Name: c.Name, EventTypes: c.EventTypes, Channels: c.Channels, Secret: c.Secret, HeaderPrefix: c.HeaderPrefix}) //nolint:gosec // it is sent to be stored
	body, err := jsonpatch.MergePatch(fields, flags)
	if err != nil {
		return fmt.Errorf("--fields: %w", err)
	}
	if body, err = c.addTo(body); err != nil {
		return err
	}
	if c.DryRun {
		return server.CheckEndpoint(ctx, server.tenant, api.EndpointFields{}, client.RawBody(body))
	}
	e, err := show(func(record client.CallOption) (*api.Endpoint, error) {
		return server.CreateEndpoint(ctx, server.tenant, api.EndpointFields{}, client.RawBody(body), record)
	})
	if err != nil {
		return err
	}
	return c.printEndpoint(e)
}

type endpointDefaults struct{ clientSettings }

func (c *endpointDefaults) Run(ctx context.Context) error {
	defaults, err := ask(&c.clientSettings, func(server *connection, record client.CallOption) (*api.EndpointDefaults, error) {
		return server.GetEndpointDefaults(ctx, server.tenant, record)
	})
	if err != nil {
		return err
	}
	return c.printDocument(defaults.raw)
}

// oneEndpoint is the argument and flags of a command about one endpoint.
type oneEndpoint struct {
	Endpoint api.EndpointID `arg:"" help:"The endpoint's id or external id."`
	clientSettings
}

// externalIDs lets any text name an endpoint: the server knows whether it is an external id.
func externalIDs() kong.Option {
	return kong.TypeMapper(reflect.TypeFor[api.EndpointID](), kong.MapperFunc(func(ctx *kong.DecodeContext, target reflect.Value) error {
		var name string
		err := ctx.Scan.PopValueInto("endpoint", &name)
		target.SetString(name)
		return err
	}))
}

// ask is show for a command that makes one call.
func ask[T any](s *clientSettings, call func(*connection, client.CallOption) (*T, error)) (shown[T], error) {
	server, err := s.connectToTenant()
	if err != nil {
		return shown[T]{}, err
	}
	return show(func(record client.CallOption) (*T, error) { return call(server, record) })
}

func (c *oneEndpoint) update(ctx context.Context, fields api.EndpointFields, options ...client.CallOption) error {
	e, err := ask(&c.clientSettings, func(server *connection, record client.CallOption) (*api.Endpoint, error) {
		return server.UpdateEndpoint(ctx, server.tenant, c.Endpoint, fields, append(options, record)...)
	})
	if err != nil {
		return err
	}
	return c.printEndpoint(e)
}

type (
	getEndpoint    struct{ oneEndpoint }
	pauseEndpoint  struct{ oneEndpoint }
	revealSecret   struct{ oneEndpoint }
	deleteEndpoint struct{ oneEndpoint }
	resumeEndpoint struct {
		oneEndpoint
		CatchUp bool `default:"true" negatable:"" help:"If Hookline disabled it, send what it missed."`
	}
	testEndpoint struct {
		oneEndpoint
		Type      api.MessageType `placeholder:"TYPE" help:"Send this type, with its example from the catalogue. Default: test.ping."`
		To        *string         `placeholder:"URL" help:"Test this URL in place of the endpoint's, without saving it."`
		Transform *string         `placeholder:"CEL" help:"Test this transform or @FILE in place of the endpoint's, without saving it."`
		proofFlags
	}
	updateEndpoint struct {
		oneEndpoint
		Patch string `arg:"" optional:"" help:"JSON such as '{\"max_in_flight\":8}', @FILE, or - for standard input."`
		proofFlags
	}
)

func (c *getEndpoint) Run(ctx context.Context) error {
	e, err := ask(&c.clientSettings, func(server *connection, record client.CallOption) (*api.Endpoint, error) {
		return server.GetEndpoint(ctx, server.tenant, c.Endpoint, record)
	})
	if err != nil {
		return err
	}
	return c.printDocument(e.raw)
}

func (c *pauseEndpoint) Run(ctx context.Context) error {
	return c.update(ctx, api.EndpointFields{Status: new(api.StatusPaused)})
}

func (c *resumeEndpoint) Run(ctx context.Context) error {
	return c.update(ctx, api.EndpointFields{Status: new(api.StatusActive), CatchUp: &c.CatchUp})
}

func (c *updateEndpoint) Run(ctx context.Context) error {
	patch, err := readJSONArgument(cmp.Or(c.Patch, "{}"))
	if err != nil {
		return err
	}
	if patch, err = c.addTo(patch); err != nil {
		return err
	}
	if c.Patch == "" && string(patch) == "{}" {
		return errors.New(`say what to change: give a patch such as '{"max_in_flight":8}', or flags`)
	}
	return c.update(ctx, api.EndpointFields{}, client.RawBody(patch))
}

type rotateSecret struct {
	oneEndpoint
	Overlap *api.Duration `placeholder:"DURATION" help:"How long the old secret signs too; 0s after a leak. Default: 24h, but none with a legacy signature."`
	Secret  *string       `placeholder:"SECRET" help:"The new secret. Default: a generated one."`
}

func (c *rotateSecret) Run(ctx context.Context) error {
	rotated, err := ask(&c.clientSettings, func(server *connection, record client.CallOption) (*api.RotatedSecret, error) {
		return server.RotateSecret(ctx, server.tenant, c.Endpoint, api.RotateRequest{Secret: c.Secret, Overlap: c.Overlap}, record)
	})
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(rotated.raw)
	}
	fmt.Println("Keep its new secret:", rotated.value.Secret)
	printPublicKey(rotated.value.PublicKey)
	return nil
}

func (c *revealSecret) Run(ctx context.Context) error {
	revealed, err := ask(&c.clientSettings, func(server *connection, record client.CallOption) (*api.RevealedSecret, error) {
		return server.RevealSecret(ctx, server.tenant, c.Endpoint, record)
	})
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(revealed.raw)
	}
	fmt.Println(printable(cmp.Or(revealed.value.Secret, revealed.value.PublicKey)))
	return nil
}

func (c *testEndpoint) Run(ctx context.Context) error {
	trial, err := c.fields()
	if err != nil {
		return err
	}
	transform, err := readTransform(c.Transform)
	if err != nil {
		return err
	}
	ping, err := ask(&c.clientSettings, func(server *connection, record client.CallOption) (*api.PingResult, error) {
		return server.TestEndpoint(ctx, server.tenant, c.Endpoint, api.PingRequest{Type: c.Type, URL: c.To, OAuth2: trial.OAuth2, TLS: trial.TLS, Transform: transform}, record)
	})
	switch {
	case err != nil:
		return err
	case c.JSON:
		err = printJSON(ping.raw)
	default:
		fmt.Println(describeAnswer(&ping.value.Answer))
		printUntransformed(ping.value.Untransformed)
		for _, name := range ping.value.HeadersLeftOut {
			fmt.Println("Sent without", oneLine(name)+": saved headers do not follow to another host.")
		}
		for _, name := range ping.value.CredentialsLeftOut {
			fmt.Println("Sent without", oneLine(name)+": saved credentials do not follow to another host.")
		}
	}
	if !ping.value.Success {
		return errors.New("the test ping failed")
	}
	return err
}

func describeAnswer(a *api.Answer) string {
	if a.StatusCode == nil && a.Error != nil {
		return oneLine(fmt.Sprintf("no response after %d ms: %s", a.DurationMS, *a.Error))
	}
	return oneLine(fmt.Sprintf("%d in %d ms %.200s", *cmp.Or(a.StatusCode, new(0)), a.DurationMS, a.ResponseBody))
}

func (c *deleteEndpoint) Run(ctx context.Context) error {
	server, err := c.connectToTenant()
	if err != nil {
		return err
	}
	err = server.DeleteEndpoint(ctx, server.tenant, c.Endpoint)
	if err == nil && !c.JSON {
		fmt.Println("Deleted", c.Endpoint)
	}
	return err
}
