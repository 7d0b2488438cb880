package svix

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/internal/input"
)

// rest is embedded in each body, and collects the fields that it does not have.
type rest struct {
	Rest map[string]jsontext.Value `json:",embed"`
}

// refuseRest lets pass only what asks for nothing, as an SDK may send by itself. The prefix leads to a nested object.
func (r *rest) refuseRest(prefix string) error {
	for _, name := range slices.Sorted(maps.Keys(r.Rest)) {
		value := r.Rest[name]
		if value.Compact() != nil || !slices.Contains([]string{"null", "false", "[]", "{}", `""`}, string(value)) {
			return notOffered(prefix+name, "leave it out")
		}
	}
	return nil
}

// optional is a field that may be left out, or be null.
type optional[T any] struct {
	// value is zero for null.
	value T
	given bool
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (o *optional[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	o.given = true
	return json.UnmarshalDecode(decoder, &o.value)
}

// or returns the field under its older name, unless this one has a value. SDKs may send the name that they do not use as null.
func (o optional[T]) or(older optional[T], isSet func(T) bool) optional[T] {
	if isSet(o.value) || !older.given {
		return o
	}
	return older
}

// rateIn is a rate under both of Svix's names for it.
type rateIn struct {
	ThrottleRate optional[*int] `json:"throttleRate"`
	RateLimit    optional[*int] `json:"rateLimit"`
}

// applyRate keeps a rate that is sent back as it was shown. With whole, one that is left out is removed.
func (in *rateIn) applyRate(rate **float64, whole bool) error {
	switch given := in.ThrottleRate.or(in.RateLimit, func(rate *int) bool { return rate != nil }); {
	case given.value == nil:
		if given.given || whole {
			*rate = nil
		}
	case *given.value < 1 || *given.value > math.MaxUint16:
		return input.Invalid("rateLimit", "use 1 to %d, or null for no limit", math.MaxUint16)
	case *rate == nil || showRate(**rate).RateLimit != *given.value:
		*rate = new(float64(*given.value))
	}
	return nil
}

type rateOut struct {
	ThrottleRate newer[int] `json:"throttleRate,omitzero,omitempty"`
	RateLimit    int        `json:"rateLimit,omitzero"`
}

func showRate(rate float64) rateOut {
	whole := int(min(math.Ceil(rate), math.MaxUint16))
	return rateOut{newer[int]{whole}, whole}
}

// metadata holds only strings.
type metadata map[string]string

// showMetadata shows any other value as its JSON.
func showMetadata(stored []byte) metadata {
	var members map[string]jsontext.Value
	_ = json.Unmarshal(stored, &members) // an object, or nothing
	shown := metadata{}
	for name, value := range members {
		text := string(value)
		if value.Kind() == '"' {
			_ = json.Unmarshal(value, &text)
		}
		shown[name] = text
	}
	return shown
}

// replace returns the metadata as JSON. Values that are sent back as they were shown stay as they are stored.
func (m metadata) replace(stored []byte) []byte {
	var kept map[string]jsontext.Value
	_ = json.Unmarshal(stored, &kept)
	shown, members := showMetadata(stored), map[string]jsontext.Value{}
	for name, value := range m {
		if members[name] = kept[name]; kept[name] == nil || shown[name] != value {
			members[name], _ = json.Marshal(value) // it was read from JSON
		}
	}
	text, _ := json.Marshal(members, json.Deterministic(true))
	return text
}

var uidForm = regexp.MustCompile(`^[A-Za-z0-9_.-]*[A-Za-z0-9_-][A-Za-z0-9_.-]*$`)

// checkUID keeps a uid from passing for an id, which has the prefix.
func checkUID(uid *string, prefix string) error {
	switch {
	case uid == nil:
		return nil
	case !uidForm.MatchString(*uid):
		return input.Invalid("uid", `use letters, digits, "-", "_" and ".", or null for none`)
	case strings.HasPrefix(*uid, prefix):
		return input.Invalid("uid", "only ids start with %q: choose another", prefix)
	}
	return nil
}

// required refuses a text that is empty, or left out of a whole record.
func required(field string, text optional[string], whole bool) error {
	if text.value == "" && cmp.Or(text.given, whole) {
		return input.Invalid(field, "it is required, and must not be empty")
	}
	return nil
}
