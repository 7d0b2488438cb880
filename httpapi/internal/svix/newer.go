package svix

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// lenientSince is the first minor version of Svix's SDKs 1.x that surely passes over a field that it does not know.
const lenientSince = 60

// newer is a field of a reply that newer SDKs need, and for which older ones would refuse the whole reply. Its tag needs omitempty.
type newer[T any] struct{ value T }

// MarshalJSONTo implements json.MarshalerTo.
func (n newer[T]) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, n.value)
}

func (newer[T]) isNewer() {}

var (
	// replyOptions let pass whatever a payload may hold.
	replyOptions = json.JoinOptions(
		jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), jsontext.PreserveRawStrings(true), json.Deterministic(true))
	withoutNewer = json.JoinOptions(replyOptions, json.WithMarshalers(json.MarshalToFunc(
		func(encoder *jsontext.Encoder, _ interface{ isNewer() }) error {
			return encoder.WriteToken(jsontext.Null)
		})))
)

// optionsFor goes by the SDK's version, which it gives as in "svix-libs/1.44.0/go".
func optionsFor(r *http.Request) json.Options {
	if version, first := strings.CutPrefix(r.UserAgent(), "svix-libs/1."); first {
		minor, _, _ := strings.Cut(version, ".")
		if number, err := strconv.Atoi(minor); err == nil && number < lenientSince {
			return withoutNewer
		}
	}
	return replyOptions
}
