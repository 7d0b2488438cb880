package dashboard

import (
	"embed"
	"net/http"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/convert"
)

//go:embed snippets
var snippetFiles embed.FS

// snippet is a receiver that verifies its requests.
type snippet struct{ Language, Code string }

func readSnippet(language, name string) snippet {
	code, err := snippetFiles.ReadFile("snippets/" + name + ".txt")
	if err != nil {
		panic(err) // the files are part of the program
	}
	return snippet{language, string(code)}
}

var (
	hmacSnippets = []snippet{
		readSnippet("Node.js", "node"), readSnippet("Python", "python"), readSnippet("Go", "go"), readSnippet("Ruby", "ruby"),
		readSnippet("PHP", "php"), readSnippet("Java", "java"), readSnippet("C#", "csharp"),
	}
	// The Standard Webhooks libraries do not verify these.
	ed25519Snippets = []snippet{readSnippet("Node.js", "node_ed25519"), readSnippet("Python", "python_ed25519")}
)

func snippetsFor(e *endpoint) []snippet {
	switch {
	case e.Format == api.FormatSlack || e.Format == api.FormatDiscord: // the receiver is not the visitor's
		return nil
	case e.PublicKey != "":
		return ed25519Snippets
	default:
		return hmacSnippets
	}
}

// showSetup is the page after a creation: how to verify requests, and a test of a type that the endpoint takes.
func showSetup(v *visit, f *endpointFrame) error {
	types, err := v.catalogue()
	if err != nil {
		return err
	}
	menu := field{Name: "type", Label: "Event type", Control: menu}.filled(v, nil)
	takes := engine.Subscription{EventTypes: convert.Strings[engine.TypePattern](f.Endpoint.EventTypes)}
	for _, t := range types {
		if t.HasExample && takes.CoversType(engine.MessageType(t.Name)) {
			menu.Choices = append(menu.Choices, choice{string(t.Name), string(t.Name)})
		}
	}
	if menu.Choices != nil {
		menu.Choices = append(menu.Choices, choice{"", "A plain ping"})
		if v.r.Method != http.MethodPost {
			menu.Value = menu.Choices[0].Value
		}
	}
	return v.render(screen{Template: "endpoint_setup", Title: "Set up " + nameOf(f.Endpoint), Section: endpointsSection}, struct {
		*endpointFrame
		Snippets []snippet
		Type     field
	}{f, snippetsFor(f.Endpoint), menu})
}

func testSetup(v *visit, f *endpointFrame) (err error) {
	if f.Test, err = v.rest.TestEndpoint(v.asVisitor, v.tenant, v.endpointID(), api.PingRequest{Type: api.MessageType(v.input("type"))}); err != nil {
		return err
	}
	return showSetup(v, f)
}
