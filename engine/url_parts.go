package engine

import (
	"fmt"
	"net/url"
	"strings"
)

// urlParts is a URL cut where net/url cuts it, but with each part spelled as its owner wrote it.
type urlParts struct {
	// scheme ends in "://", and query starts with "?" unless there is none.
	scheme, userinfo, host, path, query string
}

func splitURL(raw string) urlParts {
	scheme, authority, found := strings.Cut(raw, "://")
	if !found {
		return urlParts{path: raw}
	}
	parts := urlParts{scheme: scheme + "://"}
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority, parts.path = authority[:end], authority[end:]
	}
	if start := strings.IndexByte(parts.path, '?'); start >= 0 {
		parts.path, parts.query = parts.path[:start], parts.path[start:]
	}
	at := strings.LastIndexByte(authority, '@')
	parts.userinfo, parts.host = authority[:max(at, 0)], authority[at+1:]
	return parts
}

func (p urlParts) withUserinfo(userinfo string) urlParts {
	p.userinfo = userinfo
	return p
}

func (p urlParts) String() string {
	if p.userinfo == "" {
		return p.scheme + p.host + p.path + p.query
	}
	return p.scheme + p.userinfo + "@" + p.host + p.path + p.query
}

// encoded percent-encodes what a request line cannot carry, and leaves all else as written, escapes included.
// For one such character in a path, net/url would encode it anew, and turn %2F into a slash.
func (p urlParts) encoded() urlParts {
	p.path, p.query = percentEncode(p.path, "\"<>\\^`{|}"), percentEncode(p.query, `"<>`)
	return p
}

func percentEncode(text, unsafe string) string {
	var encoded []byte
	for _, c := range []byte(text) {
		if c > '~' || strings.IndexByte(unsafe, c) >= 0 {
			encoded = fmt.Appendf(encoded, "%%%02X", c)
		} else {
			encoded = append(encoded, c)
		}
	}
	return string(encoded)
}

// mayInherit reports whether credentials that were given for old may be sent here:
// they may follow a URL to HTTPS, but not to plain HTTP or to another host or port.
func (p urlParts) mayInherit(old urlParts) bool {
	host, port := p.server()
	oldHost, oldPort := old.server()
	return strings.EqualFold(host, oldHost) && port == oldPort && (p.isHTTPS() || strings.EqualFold(p.scheme, old.scheme))
}

func (p urlParts) isHTTPS() bool { return strings.EqualFold(p.scheme, "https://") }

// server leaves the port empty if it is the scheme's own.
func (p urlParts) server() (host, port string) {
	address := url.URL{Host: p.host}
	if port = address.Port(); (p.isHTTPS() && port == "443") || (!p.isHTTPS() && port == "80") {
		port = ""
	}
	return address.Hostname(), port
}

// parameter is one item of a query.
type parameter struct {
	// name ends in "=". It is empty for an item that is all value, such as a token with or without padding.
	name, value string
}

func (p urlParts) parameters() (list []parameter) {
	if p.query == "" {
		return nil
	}
	for item := range strings.SplitSeq(p.query[1:], "&") {
		if name, value, _ := strings.Cut(item, "="); strings.Trim(value, "=") != "" {
			list = append(list, parameter{name + "=", value})
		} else {
			list = append(list, parameter{value: item})
		}
	}
	return list
}

func joinQuery(parameters []parameter) string {
	var query strings.Builder
	separator := "?"
	for _, p := range parameters {
		query.WriteString(separator + p.name + p.value)
		separator = "&"
	}
	return query.String()
}
