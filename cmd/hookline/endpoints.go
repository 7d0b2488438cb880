package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
)

type endpointsCommand struct {
	List   listEndpoints  `cmd:"" default:"withargs" help:"List endpoints with their health: a tenant's, or all."`
	Create createEndpoint `cmd:"" help:"Create an endpoint, and print its secret."`
	Get    getEndpoint    `cmd:"" help:"Print an endpoint as JSON."`
	Update updateEndpoint `cmd:"" help:"Change an endpoint with a JSON merge patch."`
	Pause  pauseEndpoint  `cmd:"" help:"Collect deliveries, and send none."`
	Resume resumeEndpoint `cmd:"" help:"Make an endpoint active, and close its breaker."`
	Rotate rotateSecret   `cmd:"" help:"Replace an endpoint's signing secret, and print the new one."`
	Test   testEndpoint   `cmd:"" help:"Send a test ping, and exit 1 if it fails."`
	Delete deleteEndpoint `cmd:"" help:"Delete an endpoint, and cancel its backlog."`
}

type listEndpoints struct {
	Status string `placeholder:"STATUS" help:"Only those that are active, paused or disabled."`
	clientSettings
}

func (c *listEndpoints) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	query := url.Values{}
	if c.Status != "" {
		query.Set("status", c.Status)
	}
	list := newTable()
	err = eachEndpoint(ctx, server, query, func(e shown[api.Endpoint]) error {
		if c.JSON {
			return printJSON(e.raw)
		}
		addEndpointRow(list, &e.value)
		return nil
	})
	if err == nil && list.rows == 0 && !c.JSON {
		fmt.Println("No endpoints. Add one with: hookline endpoints create --tenant NAME URL")
	}
	return errors.Join(err, list.Flush())
}

// eachEndpoint goes through the client's tenant or, without one, through all.
func eachEndpoint(ctx context.Context, server *client, query url.Values, each func(shown[api.Endpoint]) error) error {
	path := "/endpoints"
	if server.tenant != "" {
		path = tenantPath(server.tenant) + path
	}
	return listAll(ctx, server, path, query, each)
}

func addEndpointRow(list *table, e *api.Endpoint) {
	if list.rows == 0 {
		list.row("ID", "TENANT", "STATUS", "BREAKER", "PENDING", "LAST SUCCESS", "NAME", "URL")
	}
	status := string(e.Status)
	if e.DisabledBy != nil && *e.DisabledBy == api.ByAdmin {
		status += " (by the admin)"
	} else if e.DisabledReason != nil {
		status += " (" + string(*e.DisabledReason) + ")"
	}
	list.row(e.ID.String(), string(e.Tenant), status, string(e.Health.Breaker), strconv.FormatInt(e.Health.Pending, 10),
		localTime(e.Health.LastSuccessAt), e.Name, e.URL)
}

func (s *clientSettings) printEndpoint(e shown[api.Endpoint]) error {
	if s.JSON {
		return printJSON(e.raw)
	}
	list := newTable()
	addEndpointRow(list, &e.value)
	err := list.Flush()
	if e.value.Secret != "" {
		fmt.Println("\nIts secret, which is not shown again:", e.value.Secret)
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
	Target     string            `arg:"" name:"url" help:"Where its webhooks go."`
	Name       *string           `placeholder:"NAME" help:"A name for people."`
	EventTypes []api.TypePattern `placeholder:"TYPE" help:"The types that it gets, such as invoice.*. Default: all."`
	Secret     *string           `placeholder:"SECRET" help:"Its signing secret. Default: a new one."`
	Fields     string            `default:"{}" placeholder:"JSON" help:"Any other fields, as JSON or @FILE."`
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
	flags, _ := json.Marshal(api.EndpointFields{URL: &c.Target, Name: c.Name, EventTypes: c.EventTypes, Secret: c.Secret}) //nolint:gosec // it is sent to be stored
	body, err := jsonpatch.MergePatch(fields, flags)
	if err != nil {
		return fmt.Errorf("--fields: %w", err)
	}
	e, err := ask[shown[api.Endpoint]](ctx, server, call{
		method: http.MethodPost, path: tenantPath(server.tenant) + "/endpoints", body: body, idempotencyKey: rand.Text(),
	})
	if err != nil {
		return err
	}
	return c.printEndpoint(e)
}

// oneEndpoint is the argument and flags of a command about one endpoint.
type oneEndpoint struct {
	Endpoint api.EndpointID `arg:"" help:"The endpoint's id."`
	clientSettings
}

func askEndpoint[T any](ctx context.Context, c *oneEndpoint, method, suffix string, body []byte) (reply shown[T], err error) {
	server, err := c.connectToTenant()
	if err != nil {
		return reply, err
	}
	return ask[shown[T]](ctx, server, call{method: method, path: endpointPath(server.tenant, c.Endpoint) + suffix, body: body})
}

func (c *oneEndpoint) patch(ctx context.Context, patch []byte) error {
	e, err := askEndpoint[api.Endpoint](ctx, c, http.MethodPatch, "", patch)
	if err != nil {
		return err
	}
	return c.printEndpoint(e)
}

type (
	getEndpoint    struct{ oneEndpoint }
	pauseEndpoint  struct{ oneEndpoint }
	testEndpoint   struct{ oneEndpoint }
	deleteEndpoint struct{ oneEndpoint }
	resumeEndpoint struct {
		oneEndpoint
		CatchUp bool `default:"true" negatable:"" help:"If Hookline disabled it, send what it missed."`
	}
	updateEndpoint struct {
		oneEndpoint
		Patch string `arg:"" help:"JSON such as '{\"max_in_flight\":8}', @FILE, or - for standard input."`
	}
)

func (c *getEndpoint) Run(ctx context.Context) error {
	e, err := askEndpoint[api.Endpoint](ctx, &c.oneEndpoint, http.MethodGet, "", nil)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(e.raw)
	}
	indented, err := json.MarshalIndent(e.raw, "", "  ")
	fmt.Println(printable(string(indented)))
	return err
}

func (c *pauseEndpoint) Run(ctx context.Context) error {
	return c.patch(ctx, []byte(`{"status":"paused"}`))
}

func (c *resumeEndpoint) Run(ctx context.Context) error {
	return c.patch(ctx, fmt.Appendf(nil, `{"status":"active","catch_up":%t}`, c.CatchUp))
}

func (c *updateEndpoint) Run(ctx context.Context) error {
	patch, err := readJSONArgument(c.Patch)
	if err != nil {
		return err
	}
	return c.patch(ctx, patch)
}

type rotateSecret struct {
	oneEndpoint
	Overlap *api.Duration `placeholder:"DURATION" help:"How long the old secret signs too; 0s after a leak. Default: 24h, but none with a legacy signature."`
	Secret  *string       `placeholder:"SECRET" help:"The new secret. Default: a generated one."`
}

func (c *rotateSecret) Run(ctx context.Context) error {
	server, err := c.connectToTenant()
	if err != nil {
		return err
	}
	body, _ := json.Marshal(api.RotateRequest{Secret: c.Secret, Overlap: c.Overlap}) //nolint:gosec // it is sent to be stored
	rotated, err := ask[shown[api.RotatedSecret]](ctx, server, call{
		method: http.MethodPost, path: endpointPath(server.tenant, c.Endpoint) + "/secret/rotate", body: body, idempotencyKey: rand.Text(),
	})
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(rotated.raw)
	}
	fmt.Println("Its new secret, which is not shown again:", rotated.value.Secret)
	printPublicKey(rotated.value.PublicKey)
	return nil
}

func (c *testEndpoint) Run(ctx context.Context) error {
	ping, err := askEndpoint[api.PingResult](ctx, &c.oneEndpoint, http.MethodPost, "/test", []byte("{}"))
	switch {
	case err != nil:
		return err
	case c.JSON:
		err = printJSON(ping.raw)
	default:
		fmt.Println(describeAnswer(&ping.value.Answer))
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
	_, err := askEndpoint[struct{}](ctx, &c.oneEndpoint, http.MethodDelete, "", nil)
	if err == nil && !c.JSON {
		fmt.Println("Deleted", c.Endpoint)
	}
	return err
}
