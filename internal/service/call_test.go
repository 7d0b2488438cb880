package service

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
)

func tokenCaller(scope engine.Scope, tenant engine.Tenant) Caller {
	return Caller{token: &knownToken{Token: &catalog.Token{Scope: scope, Tenant: tenant}, limiter: rate.NewLimiter(TokenRate, TokenBurst)}}
}

func keyCaller(role engine.Role) Caller {
	return callerWith(&knownToken{Token: &catalog.Token{Role: role}})
}

// The service has no store here, so a use case that forgets to ask panics. A new one is the admin's until it is listed.
func TestEveryUseCaseRefusesWrongCallersWhateverTheyWereAdmittedFor(t *testing.T) {
	t.Parallel()
	reads := []string{
		"Endpoint", "Endpoints", "EndpointAt", "History", "Messages", "Message", "Deliveries", "Task", "Replays", "Replay", "Stats", "EndpointStats",
		"StatsGroups", "Slowest", "ReplayDeliveries", "ReplayJobs", "ReplayJob", "ReplaysOfJob", "SearchDeliveries", "AuditTrail",
		"Search", "TenantRecord", "DefaultEndpoint", "Attempts", "Attempt", "EndpointMessages", "Destinations", "FindMessage", "EndpointID",
	}
	payloads, catalogue := []string{"Export", "SentRequest", "Preview"}, []string{"EventType", "EventTypes"}
	inspections := []string{"Tenants", "TenantRecords", "Tokens", "Keys", "Key", "Sources", "Source", "MessageTenant", "MissingEventTypes", "ParkedRows", "ParkedRecords", "ParkedRecord"}
	changes := []string{
		"CreateEndpoint", "CheckEndpoint", "UpdateEndpoint", "DeleteEndpoint", "RotateSecret", "CountCancel", "CancelDeliveries", "SendNow", "Ping", "PreviewReplay", "StartReplay", "CancelReplay",
		"PreviewReplayJob", "StartReplayJob", "CancelReplayJob", "Recover", "RevealSecret",
	}
	own := []string{"RevokeOwnToken"}
	noUseCases := []string{"End", "FindTenant", "Once", "OwnKey", "RevealsSecrets", "Tenant", "Token"}
	for name, c := range map[string]struct {
		caller  Caller
		tenant  engine.Tenant
		allowed []string
	}{
		"publish":                     {tokenCaller(engine.ScopePublish, "acme"), "acme", append([]string{"Publish"}, catalogue...)},
		"read":                        {tokenCaller(engine.ScopeRead, "acme"), "acme", slices.Concat(reads, payloads, catalogue, own)},
		"manage":                      {tokenCaller(engine.ScopeManage, "acme"), "acme", slices.Concat(reads, payloads, catalogue, changes, own)},
		"manage, of another tenant":   {tokenCaller(engine.ScopeManage, "other"), "acme", nil},
		"manage, across tenants":      {tokenCaller(engine.ScopeManage, "acme"), "", nil},
		"publish, of another tenant":  {tokenCaller(engine.ScopePublish, "other"), "acme", nil},
		"publish for all, to _system": {tokenCaller(engine.ScopePublish, ""), engine.SystemTenant, nil},
		"read key":                    {keyCaller(engine.RoleRead), "acme", slices.Concat(reads, catalogue, inspections)},
		"portal key":                  {keyCaller(engine.RolePortal), "acme", []string{"CreateToken"}},
	} {
		call, err := new(Service).Admit(c.caller, Describe, c.tenant)
		require.NoError(t, err)
		for method, useCase := range reflect.ValueOf(&call).Methods() {
			if slices.Contains(noUseCases, method.Name) || slices.Contains(c.allowed, method.Name) {
				continue
			}
			err := callWithZeros(t.Context(), useCase)
			_, wrongScope := errors.AsType[*ScopeError](err)
			_, wrongRole := errors.AsType[*RoleError](err)
			assert.True(t, wrongScope || wrongRole || errors.Is(err, ErrNoPayloads) || errors.Is(err, ErrAdminOnly) || errors.Is(err, ErrOtherTenant),
				"%s: %s: %v", name, method.Name, err)
		}
	}
}

func callWithZeros(ctx context.Context, useCase reflect.Value) error {
	args := []reflect.Value{reflect.ValueOf(ctx)}
	for i := 1; i < useCase.Type().NumIn() && !useCase.Type().IsVariadic(); i++ {
		args = append(args, reflect.Zero(useCase.Type().In(i)))
	}
	results := useCase.Call(args)
	err, _ := reflect.TypeAssert[error](results[len(results)-1])
	return err
}

func TestZeroValuesMayDoNothing(t *testing.T) {
	t.Parallel()
	for action := range rules {
		_, err := new(Service).Admit(Caller{}, Action(action), "acme")
		require.ErrorIs(t, err, ErrNoKey)
	}
	require.ErrorIs(t, new(Call).DeleteTenant(t.Context()), ErrNoKey)
}

func TestACallHoldsOneTurnUntilItEnds(t *testing.T) {
	t.Parallel()
	s := &Service{turns: newTurns()}
	call, err := s.Admit(Caller{admin: true}, Read, "acme")
	require.NoError(t, err)
	for range 5 {
		_, err := call.begin(t.Context(), Read)
		require.NoError(t, err)
	}
	assert.EqualValues(t, 1, s.turns[readTurn].share.Held())
	call.End()
	assert.Zero(t, s.turns[readTurn].share.Held())
}
