package engine

import (
	"encoding"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/testkit/property"
)

// constantsIn reads the source, so that a constant cannot be added unseen. It returns the values by type.
func constantsIn(t *testing.T, folder string) map[string][]string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(folder, "*.go"))
	require.NoError(t, err)
	constants := map[string][]string{}
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Values) == 1 {
				kind, typed := spec.Type.(*ast.Ident)
				if value, literal := spec.Values[0].(*ast.BasicLit); typed && literal {
					constants[kind.Name] = append(constants[kind.Name], strings.Trim(value.Value, `"`))
				}
			}
		}
	}
	return constants
}

func valuesOf[E api.Enum[E]]() (values []string) {
	for _, value := range E("").Values() {
		values = append(values, string(value))
	}
	return values
}

func TestEnumsAreThoseOfTheAPI(t *testing.T) {
	t.Parallel()
	ours, theirs := constantsIn(t, "."), constantsIn(t, "../api")
	ours["EndpointStatus"] = ours["Status"]
	neverShown := map[string][]string{
		"EndpointStatus": {string(Deleted)},
		"EventKind": {
			string(EventMessagePublished), string(EventMessageErased), string(EventErasureRequested), string(EventErasureFinished),
			string(EventTenantCreated), string(EventTenantUpdated), string(EventTenantDeleted),
		},
	}
	for name, listed := range map[string][]string{
		"EndpointStatus": valuesOf[api.EndpointStatus](), "DisabledReason": valuesOf[api.DisabledReason](), "Author": valuesOf[api.Author](),
		"SignatureScheme": valuesOf[api.SignatureScheme](), "Format": valuesOf[api.Format](), "Ordering": valuesOf[api.Ordering](),
		"BreakerState": valuesOf[api.BreakerState](), "DeliveryStatus": valuesOf[api.DeliveryStatus](), "WaitReason": valuesOf[api.WaitReason](),
		"EventKind": valuesOf[api.EventKind](), "Selection": valuesOf[api.Selection](), "Scope": valuesOf[api.Scope](),
		"VerifyScheme": valuesOf[api.VerifyScheme](), "ReplayPhase": valuesOf[api.ReplayPhase](),
	} {
		assert.Equal(t, theirs[name], listed, name)
		assert.ElementsMatch(t, ours[name], append(listed, neverShown[name]...), name)
	}
	assert.EqualValues(t, api.SystemTenant, SystemTenant)
}

func idsAreThoseOfTheAPI(f *testing.F) property.Oracle {
	f.Helper()
	for _, seed := range []string{
		"01h455vb4pex5vsknk084sn02q", "7zzzzzzzzzzzzzzzzzzzzzzzzz", "81h455vb4pex5vsknk084sn02q", "01h455vb4pex5vsknk084sn02u",
		"01H455VB4PEX5VSKNK084SN02Q", "01h455vb4pex5vsknk084sn02q\n", "0", "",
	} {
		f.Add(seed)
	}
	return func(t *testing.T, suffix string) {
		t.Helper()
		for prefix, ids := range map[string][2]encoding.TextUnmarshaler{
			"msg_": {new(MessageID), new(api.MessageID)}, "ep_": {new(EndpointID), new(api.EndpointID)},
			"dlv_": {new(DeliveryID), new(api.DeliveryID)}, "rpl_": {new(ReplayID), new(api.ReplayID)},
			"evt_": {new(EventID), new(api.EventID)}, "tok_": {new(TokenID), new(api.TokenID)}, "src_": {new(SourceID), new(api.SourceID)},
		} {
			text := []byte(prefix + suffix)
			require.Equal(t, ids[0].UnmarshalText(text), ids[1].UnmarshalText(text), "%s", text)
		}
	}
}

// Receivers have always got what encoding/json writes.
func TestSystemMessagesAreWrittenAsEncodingJSONWouldWriteThem(t *testing.T) {
	t.Parallel()
	e := &Endpoint{ID: EndpointID{1}, Tenant: "acme", Settings: Settings{ExternalID: "<a&b> \u2028é\"\\"}}
	for _, body := range []api.FailureNotice{{}, {Attempts: 2, StatusCode: 500, Error: "a\n\b\x00"}} {
		body.EndpointRef = refTo(e)
		want, err := json.Marshal(body)
		require.NoError(t, err)
		assert.Equal(t, string(want), string(noticeOf(deliveryFailed, e, body, time.Time{}).Data))
	}
	want, err := json.Marshal(api.ExpiryNotice{EndpointNotice: statusOf(e), Cancelled: 3, AcceptedBefore: time.Unix(1, 5000).UTC()})
	require.NoError(t, err)
	assert.Equal(t, string(want), string(ExpiryNotice(e, Expiry{3, time.Unix(1, 5000)}, time.Time{}).Data))
}
