package engine

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/property"
)

// lookUp follows a pointer through what encoding/json has decoded.
func lookUp(value any, pointer string) string {
	for _, step := range strings.Split(pointer, "/")[1:] {
		step = strings.NewReplacer("~1", "/", "~0", "~").Replace(step)
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		value = object[step]
		for i, item := range list {
			if strconv.Itoa(i) == step {
				value = item
			}
		}
	}
	switch value.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(value)
	default:
		return ""
	}
}

func aPointerFindsWhatEncodingJSONFinds(f *testing.F) property.Oracle {
	f.Helper()
	for _, pointer := range []string{"/a/1/b~1c", "/a/01", "/a/-", "/", "/~0", "/a"} {
		f.Add(property.Join(`{"x":{"a":1},"a":[true,{"b/c":1.10}],"":"..é","~":null}`, pointer))
	}
	return func(t *testing.T, input string) {
		t.Helper()
		body, pointer := property.Cut(input)
		source := Source{SourceSettings: SourceSettings{Scheme: VerifyToken, Type: "in", TypePointer: pointer, IDPointer: pointer}}
		if pointer == "" || source.Validate() != nil || ValidateData([]byte(body)) != nil {
			return
		}
		m := source.Message(inbound(body, ""), time.Time{})
		require.True(t, isDottedName(string(m.Type), false), m.Type)
		require.NotContains(t, m.IdempotencyKey, "\x00")
		if !jsontext.Value(body).IsValid() {
			return // of repeated names a source takes the first, and encoding/json the last
		}
		decoder := json.NewDecoder(strings.NewReader(body))
		decoder.UseNumber()
		var value any
		require.NoError(t, decoder.Decode(&value))
		require.Equal(t, lookUp(value, pointer), inbound(body, "").find("", pointer))
	}
}

func aSourceAcceptsItsProofAndNoOther(f *testing.F) property.Oracle {
	f.Helper()
	f.Add(property.Join("plain secret", `{"a":1}`, "v1,AAAA v1a,"))
	f.Add(property.Join("s", "", "sha256=00"))
	f.Add(property.Join("whpk_AAAA", "1", "Bearer "))
	now := time.Unix(1614265330, 0)
	return func(t *testing.T, input string) {
		t.Helper()
		secret, rest := property.Cut(input)
		body, guess := property.Cut(rest)
		sum := func(text string) []byte {
			mac := hmac.New(sha256.New, []byte(secret))
			mac.Write([]byte(text))
			return mac.Sum(nil)
		}
		for scheme, proof := range map[VerifyScheme]string{
			VerifyStandard: "v1," + base64.StdEncoding.EncodeToString(sum("id.1614265330."+body)),
			VerifyHMAC:     hex.EncodeToString(sum(body)),
			VerifyToken:    secret,
		} {
			source := Source{SourceSettings: SourceSettings{Scheme: scheme, Header: headerSignature}, Secret: Secret(secret)}
			verify := func(body, proof string) error {
				return source.Verify(inbound(body, "", headerID, "id", headerTimestamp, "1614265330", headerSignature, proof), now)
			}
			if verify(body, guess) == nil {
				require.Contains(t, strings.ToLower(guess), strings.ToLower(proof), scheme)
			}
			if secret == "" || strings.HasPrefix(secret, "wh") { // a prefix stands for other bytes than the text's
				continue
			}
			require.NoError(t, verify(body, proof), scheme)
			require.Equal(t, scheme == VerifyToken, verify(body+" ", proof) == nil, scheme)
		}
	}
}
