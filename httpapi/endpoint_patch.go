package httpapi

import (
	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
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
		PrivateMetadata: given["private_metadata"] != nil,
	}
}

// mergeFields applies a merge patch, and returns its members. Decoding onto
// the fields does most of that, and leaves nil for each null.
func mergeFields(fields *api.EndpointFields, patch []byte) (given map[string]jsontext.Value, err error) {
	metadata, private, headers := fields.Metadata, fields.PrivateMetadata, fields.Headers
	fields.Metadata, fields.PrivateMetadata, fields.Headers = nil, nil, nil
	if err := input.Object(patch, fields, false); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(patch, &given); err != nil {
		return nil, err
	}
	if given["headers"].Kind() != 'n' {
		fields.Headers = service.MergeHeaders(headers, fields.Headers)
	}
	if fields.Metadata, err = mergeMetadata("metadata", metadata, given); err != nil {
		return nil, err
	}
	fields.PrivateMetadata, err = mergeMetadata("private_metadata", private, given)
	return given, err
}

// mergeMetadata returns what the patch's member of that name makes of present.
func mergeMetadata(name string, present []byte, given map[string]jsontext.Value) ([]byte, error) {
	switch patch := given[name]; {
	case patch.Kind() == 'n':
		return nil, nil
	case patch == nil || engine.SameMetadata(present, patch): // merging it with itself would drop its nulls
		return present, nil
	case patch.Kind() != '{' || jsontext.Value(present).Kind() != '{':
		return patch, nil
	default:
		if err := input.CheckDepth(name, patch); err != nil { // merging takes time by the square of the depth
			return nil, err
		}
		return jsonpatch.MergePatch(present, patch)
	}
}
