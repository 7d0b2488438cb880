package svix

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdk "github.com/svix/svix-webhooks/go"

	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// The names by which the walk knows its records.
const walkApp, walkEndpoint, walkType = "walk-go", "main", "walk-go.paid"

// Svix's numeric statuses.
const (
	success sdk.MessageStatus = 0
	fail    sdk.MessageStatus = 2
	sending sdk.MessageStatus = 3
)

func TestTheGoSDKWalksThroughEveryOperation(t *testing.T) {
	t.Parallel()
	d := newDialect(t)
	client, receiver := d.SDK(d.Key), blackbox.NewReceiver(t, blackbox.Text(http.StatusOK, "noted"))
	walkEventTypes(t, client)
	walkApplications(t, client)
	endpoint := walkEndpoints(t, client, receiver)
	message := walkMessages(t, client, receiver)
	walkAttempts(t, client, receiver, endpoint, message)
	walkRecovery(t, client, receiver)
	walkExample(t, d, receiver)

	verifier := must(sdk.NewWebhook(must(client.Endpoint.GetSecret(t.Context(), walkApp, endpoint))(t).Key))(t)
	for _, request := range receiver.Requests() {
		asOfOld := request.Header.Clone()
		maps.DeleteFunc(asOfOld, func(name string, _ []string) bool { return strings.HasPrefix(name, "Webhook-") })
		require.NoError(t, verifier.Verify(request.Body, asOfOld))
		require.Error(t, verifier.Verify(append(slices.Clone(request.Body), ' '), asOfOld))
	}

	walkPortalAccess(t, d)
	walkRemoval(t, client, message)
	d.assertWalkedAll(t)
}

func requireStatus(t *testing.T, status int, err error) {
	t.Helper()
	var refusal *sdk.Error
	require.ErrorAs(t, err, &refusal)
	require.Equal(t, status, refusal.Status(), "%s", refusal.Body())
}

func walkEventTypes(t *testing.T, client *sdk.Svix) {
	t.Helper()
	ctx, types := t.Context(), client.EventType
	schemas := blackbox.J{"1": blackbox.J{"type": "object", "examples": []any{blackbox.J{"total": 7.0}}}}
	assert.Equal(t, walkType, must(types.Create(ctx, &sdk.EventTypeIn{Name: walkType, Description: "first"}))(t).Name)
	assert.Equal(t, schemas, must(types.Update(ctx, walkType, &sdk.EventTypeUpdate{Description: "second", Schemas: schemas}))(t).Schemas)
	must(types.Patch(ctx, walkType, &sdk.EventTypePatch{Description: new("third")}))(t)
	assert.Equal(t, "third", must(types.Get(ctx, walkType))(t).Description)
	listed := must(types.List(ctx, &sdk.EventTypeListOptions{Limit: sdk.Int32(250)}))(t)
	assert.Contains(t, convert.Each(listed.Data, func(e sdk.EventTypeOut) string { return e.Name }), walkType)
}

func walkApplications(t *testing.T, client *sdk.Svix) {
	t.Helper()
	ctx, apps := t.Context(), client.Application
	in := &sdk.ApplicationIn{Name: "First", Uid: new(walkApp), RateLimit: sdk.Int32(1000)}
	id := must(apps.Create(ctx, in))(t).Id
	assert.Equal(t, id, must(apps.GetOrCreate(ctx, in))(t).Id)
	_, err := apps.Create(ctx, in)
	requireStatus(t, http.StatusConflict, err)
	in.Name = "Second"
	assert.Equal(t, "Second", must(apps.Update(ctx, walkApp, in))(t).Name)
	metadata := map[string]string{"plan": "gold"}
	must(apps.Patch(ctx, id, &sdk.ApplicationPatch{Metadata: &metadata}))(t)
	assert.Equal(t, metadata, must(apps.Get(ctx, walkApp))(t).Metadata)
	assert.Len(t, must(apps.List(ctx, &sdk.ApplicationListOptions{Limit: sdk.Int32(1)}))(t).Data, 1)
}

func walkEndpoints(t *testing.T, client *sdk.Svix, receiver *blackbox.Receiver) (id string) {
	t.Helper()
	ctx, endpoints := t.Context(), client.Endpoint
	id = must(endpoints.Create(ctx, walkApp, &sdk.EndpointIn{Url: receiver.URL, Uid: new(walkEndpoint), Secret: &receiver.Secret}))(t).Id
	update := &sdk.EndpointUpdate{Url: receiver.URL, Uid: new(walkEndpoint), FilterTypes: []string{walkType}, RateLimit: sdk.Int32(1000)}
	assert.Equal(t, update.FilterTypes, must(endpoints.Update(ctx, walkApp, walkEndpoint, update))(t).FilterTypes)
	must(endpoints.Patch(ctx, walkApp, id, &sdk.EndpointPatch{Description: new("Orders")}))(t)
	assert.Equal(t, "Orders", must(endpoints.Get(ctx, walkApp, walkEndpoint))(t).Description)
	assert.Equal(t, id, must(endpoints.List(ctx, walkApp, nil))(t).Data[0].Id)

	require.NoError(t, endpoints.UpdateHeaders(ctx, walkApp, id, &sdk.EndpointHeadersIn{Headers: map[string]string{"x-one": "1"}}))
	require.NoError(t, endpoints.PatchHeaders(ctx, walkApp, id, &sdk.EndpointHeadersPatchIn{Headers: map[string]string{"x-two": "2"}}))
	headers := must(endpoints.GetHeaders(ctx, walkApp, id))(t)
	assert.ElementsMatch(t, []string{"x-one", "x-two"}, convert.Each(slices.AppendSeq(headers.Sensitive, maps.Keys(headers.Headers)), strings.ToLower))

	assert.Equal(t, receiver.Secret, must(endpoints.GetSecret(ctx, walkApp, id))(t).Key)
	require.NoError(t, endpoints.RotateSecret(ctx, walkApp, id, &sdk.EndpointSecretRotateIn{}))
	assert.NotEqual(t, receiver.Secret, must(endpoints.GetSecret(ctx, walkApp, id))(t).Key)
	return id
}

func walkMessages(t *testing.T, client *sdk.Svix, receiver *blackbox.Receiver) (id string) {
	t.Helper()
	ctx, messages := t.Context(), client.Message
	in := &sdk.MessageIn{EventType: walkType, EventId: new("paid-1"), Channels: []string{"eu"}, Payload: blackbox.J{"total": 12.0}}
	first := must(messages.Create(ctx, walkApp, in))(t)
	assert.Equal(t, []any{in.EventId, in.Channels, in.Payload}, []any{first.EventId, first.Channels, first.Payload})
	_, err := messages.Create(ctx, walkApp, in)
	requireStatus(t, http.StatusConflict, err)
	const rawText = `{ "b":1.10,  "a":2 }`
	raw := must(messages.Create(ctx, walkApp, sdk.NewMessageInRaw(walkType, rawText, sdk.StaticNullableString("application/json"))))(t)

	bodies := map[string]string{}
	for _, request := range receiver.WaitRequests(2) {
		bodies[request.Header.Get("svix-id")] = string(request.Body)
		assert.Equal(t, "12", request.Header.Get("x-one")+request.Header.Get("x-two"))
	}
	assert.Equal(t, map[string]string{first.Id: `{"total":12}`, raw.Id: rawText}, bodies)
	assert.Equal(t, first, must(messages.Get(ctx, walkApp, "paid-1"))(t))
	assert.Equal(t, []sdk.MessageOut{*raw, *first}, must(messages.List(ctx, walkApp, &sdk.MessageListOptions{EventTypes: &[]string{walkType, "other"}}))(t).Data)
	return first.Id
}

func walkAttempts(t *testing.T, client *sdk.Svix, receiver *blackbox.Receiver, endpoint, message string) {
	t.Helper()
	ctx, attempts := t.Context(), client.MessageAttempt
	var listed []sdk.MessageAttemptOut
	blackbox.Wait(t, "the attempt to be recorded", func() bool {
		listed = must(attempts.ListByMsg(ctx, walkApp, "paid-1", nil))(t).Data
		return len(listed) > 0
	})
	attempt := &listed[0]
	assert.Equal(t, []any{success, "noted", endpoint, message}, []any{attempt.Status, attempt.Response, attempt.EndpointId, attempt.MsgId})
	assert.Equal(t, attempt, must(attempts.Get(ctx, walkApp, message, attempt.Id))(t))
	inChannel := &sdk.MessageAttemptListOptions{Channel: new("eu")}
	assert.Equal(t, listed, must(attempts.ListByEndpoint(ctx, walkApp, walkEndpoint, inChannel))(t).Data)
	assert.Equal(t, attempt.Id, must(attempts.ListAttemptsForEndpoint(ctx, walkApp, message, endpoint, nil))(t).Data[0].Id)
	assert.Equal(t, message, must(attempts.ListAttemptedMessages(ctx, walkApp, endpoint, inChannel))(t).Data[0].Id)
	assert.Equal(t, endpoint, must(attempts.ListAttemptedDestinations(ctx, walkApp, message, nil))(t).Data[0].Id)

	require.NoError(t, attempts.ExpungeContent(ctx, walkApp, message, attempt.Id))
	assert.Equal(t, "EXPUNGED", must(attempts.Get(ctx, walkApp, message, attempt.Id))(t).Response)
	require.NoError(t, attempts.Resend(ctx, walkApp, message, walkEndpoint))
	assert.Equal(t, message, receiver.WaitRequests(3)[2].ID)
}

func walkRecovery(t *testing.T, client *sdk.Svix, receiver *blackbox.Receiver) {
	t.Helper()
	ctx := t.Context()
	succeeded := func() int64 { return must(client.Endpoint.GetStats(ctx, walkApp, walkEndpoint))(t).Success }
	blackbox.WaitEqual(t, 3, "the successes", succeeded)
	receiver.Script(blackbox.Status(http.StatusInternalServerError))
	late := must(client.Message.Create(ctx, walkApp, &sdk.MessageIn{EventType: walkType, Payload: blackbox.J{}}))(t)
	blackbox.Wait(t, "a failed attempt", func() bool {
		return len(must(client.MessageAttempt.ListByMsg(ctx, walkApp, late.Id, &sdk.MessageAttemptListOptions{Status: new(fail)}))(t).Data) > 0
	})
	assert.Equal(t, sending, must(client.MessageAttempt.ListAttemptedDestinations(ctx, walkApp, late.Id, nil))(t).Data[0].Status)
	receiver.Script()
	assert.EqualValues(t, "endpoint.recover", must(client.Endpoint.Recover(ctx, walkApp, walkEndpoint, &sdk.RecoverIn{Since: late.Timestamp}))(t).Task)
	blackbox.WaitEqual(t, 4, "the successes", succeeded)
}

// The SDK's SendExample drops its argument and makes no request, so this uses only its types.
func walkExample(t *testing.T, d *dialect, receiver *blackbox.Receiver) {
	t.Helper()
	var example sdk.MessageOut
	reply := d.Post("/app/"+walkApp+"/endpoint/"+walkEndpoint+"/send-example", sdk.EventExampleIn{EventType: walkType}).Expect(http.StatusOK)
	require.NoError(t, example.UnmarshalJSON(reply.Body))
	last := receiver.Requests()[receiver.Count()-1]
	assert.Equal(t, example.Id, last.ID)
	assert.JSONEq(t, `{"total":7}`, string(last.Body))
}

func walkPortalAccess(t *testing.T, d *dialect) {
	t.Helper()
	ctx, access := t.Context(), d.SDK(d.Key).Authentication
	for _, token := range []string{
		must(access.AppPortalAccess(ctx, walkApp, &sdk.AppPortalAccessIn{}))(t).Token, must(access.DashboardAccess(ctx, walkApp))(t).Token,
	} {
		portal := d.SDK(token)
		assert.Len(t, must(portal.Endpoint.List(ctx, walkApp, nil))(t).Data, 1)
		require.NoError(t, portal.Authentication.Logout(ctx))
		_, err := portal.Endpoint.List(ctx, walkApp, nil)
		requireStatus(t, http.StatusUnauthorized, err)
	}
}

func walkRemoval(t *testing.T, client *sdk.Svix, message string) {
	t.Helper()
	ctx := t.Context()
	require.NoError(t, client.Message.ExpungeContent(ctx, walkApp, message))
	assert.Equal(t, blackbox.J{"expired": true}, must(client.Message.Get(ctx, walkApp, message))(t).Payload)
	require.NoError(t, client.Endpoint.Delete(ctx, walkApp, walkEndpoint))
	_, err := client.Endpoint.Get(ctx, walkApp, walkEndpoint)
	requireStatus(t, http.StatusNotFound, err)
	require.NoError(t, client.Application.Delete(ctx, walkApp))
	_, err = client.Application.Get(ctx, walkApp)
	requireStatus(t, http.StatusNotFound, err)
	require.NoError(t, client.EventType.Delete(ctx, walkType))
	assert.Equal(t, new(true), must(client.EventType.Get(ctx, walkType))(t).Archived)
}
