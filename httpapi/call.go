package httpapi

import (
	"net/http"
	"strings"

	"github.com/hookline/hookline/eventstore/catalog"
)

// callOf returns who makes an admitted request, and on what condition.
func (a *server) callOf(request *http.Request, r *route) (call catalog.Call, err error) {
	if r.access != adminOnly && r.access != anyone {
		token, err := a.callers.identify(request)
		if err != nil {
			return call, err
		}
		if token != nil {
			call.Token = token.ID
		}
	}
	if r.conditional {
		call.Expects = parseIfMatch(strings.Join(request.Header.Values("If-Match"), ","))
	}
	return call, nil
}

// parseIfMatch takes a tag also without its quotes, and after a proxy that compresses has marked it as weak.
func parseIfMatch(header string) (revisions []catalog.Revision) {
	if header == "" || header == "*" {
		return nil
	}
	for tag := range strings.SplitSeq(header, ",") {
		revisions = append(revisions, catalog.Revision(strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`)))
	}
	return revisions
}

// taggedReply is a reply with a record that If-Match can name.
type taggedReply[T any] struct {
	ETag string `header:"ETag" doc:"Names the present settings, for If-Match."`
	Body T
}

func tagged[T any](body T, revision catalog.Revision) *taggedReply[T] {
	return &taggedReply[T]{`"` + string(revision) + `"`, body}
}
