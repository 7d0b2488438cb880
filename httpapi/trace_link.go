package httpapi

import (
	"regexp"
	"strings"
)

var tracePlaceholder = regexp.MustCompile(`(?i)(\{|%7B)trace_?id(\}|%7D)`)

// traceLink leads to a trace in the operator's own tools, of which a token learns nothing.
func (c *call) traceLink(id string) string {
	switch _, byToken := c.Token(); {
	case byToken || id == "" || c.traceURL == "":
		return ""
	case tracePlaceholder.MatchString(c.traceURL):
		return tracePlaceholder.ReplaceAllLiteralString(c.traceURL, id)
	case strings.HasSuffix(c.traceURL, "="):
		return c.traceURL + id
	default:
		return strings.TrimSuffix(c.traceURL, "/") + "/" + id
	}
}
