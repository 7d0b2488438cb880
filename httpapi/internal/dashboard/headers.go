package dashboard

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A saved header's value is never in the form. A menu says what becomes of it, and an input takes the new one.
const (
	headerChoicePrefix = "header:"
	headerValuePrefix  = "header-value:"

	replaceHeader = "replace"
	removeHeader  = "remove"
)

type savedHeader struct{ Choice, Value field }

func savedHeaders(v *visit, e *endpoint) (headers []savedHeader) {
	for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
		headers = append(headers, savedHeader{
			field{Name: headerChoicePrefix + name, Label: "Header " + name, Control: menu, Choices: []choice{
				{"", "Keep its value"}, {replaceHeader, "Replace its value"}, {removeHeader, "Remove it"},
			}}.filled(v, nil),
			field{Name: headerValuePrefix + name, Label: "New value of " + name, Control: code}.filled(v, nil),
		})
	}
	return headers
}

// headerChoices returns what was chosen for each saved header that is not kept.
func headerChoices(v *visit) map[string]string {
	chosen := map[string]string{}
	for key := range v.r.PostForm {
		if name, found := strings.CutPrefix(key, headerChoicePrefix); found && v.input(key) != "" {
			chosen[name] = v.input(key)
		}
	}
	return chosen
}

// readSavedHeaders joins the choices to the new headers in the patch.
func readSavedHeaders(v *visit, patch object, faults fieldErrors) {
	headers := map[string]*string{}
	added, _ := patch[headersField].(map[string]*string)
	for name, value := range added {
		headers[name] = value
		for key := range v.r.PostForm {
			if strings.EqualFold(key, headerChoicePrefix+name) {
				faults[headersField] = name + " is saved already. To change it, choose to replace its value."
			}
		}
	}
	for name, chosen := range headerChoices(v) {
		switch value := v.input(headerValuePrefix + name); {
		case chosen == removeHeader:
			headers[name] = nil
		case value == "":
			faults[headersField] = "Give the new value of " + name + ", or choose to keep or remove it."
		default:
			headers[name] = &value
		}
	}
	if len(headers) > 0 {
		patch[headersField] = headers
	}
}

func showHeaders(e *endpoint) string {
	return strings.Join(slices.Sorted(maps.Keys(e.Headers)), ", ")
}

func parseHeaders(text, _ string) (any, error) {
	headers := map[string]*string{}
	for i, header := range strings.Split(text, "\n") {
		name, value, found := strings.Cut(header, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		switch {
		case !found && name == "":
		case !found:
			return nil, fmt.Errorf(`write line %d as "Name: value"`, i+1)
		case headers[name] != nil:
			return nil, fmt.Errorf("line %d repeats a header: give each once", i+1)
		default:
			headers[name] = &value
		}
	}
	return headers, nil
}
