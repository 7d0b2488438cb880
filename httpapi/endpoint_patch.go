package httpapi

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

// creation reads a body as a merge patch to the operator's defaults.
func creation(body []byte) service.EndpointEdit {
	return func(fields *api.EndpointFields) (service.Named, error) {
		given, err := mergeFields(fields, body)
		return namedIn(given), err
	}
}

// patch reads a body as a merge patch to an endpoint.
func patch(body []byte) service.EndpointEdit {
	return func(fields *api.EndpointFields) (service.Named, error) {
		given, err := mergeFields(fields, body)
		if given["secret"].Kind() == 'n' && err == nil {
			err = input.Invalid("secret", "an endpoint always has one: leave it out, or have a new one made with POST /secret/rotate")
		}
		return namedIn(given), err
	}
}

func namedIn(given map[string]jsontext.Value) service.Named {
	return service.Named{
		Status: given["status"] != nil, Ordering: given["ordering"] != nil, MaxInFlight: given["max_in_flight"] != nil, Whole: given["id"] != nil,
	}
}

// mergeFields applies a merge patch, and returns its members. Decoding onto
// the fields does most of that, and leaves nil for each null.
func mergeFields(fields *api.EndpointFields, patch []byte) (given map[string]jsontext.Value, err error) {
	metadata, headers := fields.Metadata, fields.Headers
	fields.Metadata, fields.Headers = nil, nil
	if err := input.Object(patch, fields, false); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(patch, &given); err != nil {
		return nil, err
	}
	if given["headers"].Kind() != 'n' {
		fields.Headers = mergeHeaders(headers, fields.Headers)
	}
	switch kind := given["metadata"].Kind(); {
	case kind == 'n':
		fields.Metadata = nil
	case kind == 0 || sameJSON(metadata, fields.Metadata): // merging it with itself would drop its nulls
		fields.Metadata = metadata
	case kind == '{' && jsontext.Value(metadata).Kind() == '{':
		if err := input.CheckDepth("metadata", fields.Metadata); err != nil { // merging takes time by the square of the depth
			return nil, err
		}
		fields.Metadata, err = jsonpatch.MergePatch(metadata, fields.Metadata)
	}
	return given, err
}

// sameJSON ignores spaces, escapes and the order of names. Numbers must be spelled alike.
func sameJSON(a, b []byte) bool {
	x, errX := jsontext.AppendFormat(nil, a, jsontext.ReorderRawObjects(true))
	y, errY := jsontext.AppendFormat(nil, b, jsontext.ReorderRawObjects(true))
	return errX == nil && errY == nil && bytes.Equal(x, y)
}

// mergeHeaders lets a name in the patch replace or remove a header that is spelled in another case.
func mergeHeaders(headers, patch map[string]*string) map[string]*string {
	merged := map[string]*string{}
	names := slices.Collect(maps.Keys(patch))
	for name, value := range headers {
		if !slices.ContainsFunc(names, func(patched string) bool { return strings.EqualFold(patched, name) }) {
			merged[name] = value
		}
	}
	maps.Copy(merged, patch)
	return merged
}
