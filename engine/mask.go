package engine

import (
	"maps"
	"net/url"
	"slices"
	"strings"
)

const (
	// mask stands for a secret value. It has the same length whatever it hides.
	mask       = "********"
	maskedPath = "/" + mask
)

// Masked returns the details as they may be shown: without signing secrets,
// and with a mask for each header value, for the URL's userinfo (the user
// too, which is often a token) and for the path and query of a chat URL.
func (e *Endpoint) Masked() Details {
	address := splitURL(e.URL)
	if address.userinfo != "" {
		address.userinfo = mask
	}
	if e.hasChatURL() {
		address.rest = maskedPath
	}
	shown := Details{URL: address.String(), Name: e.Name, Metadata: e.Metadata, Headers: maps.Clone(e.Headers)}
	for name := range shown.Headers {
		shown.Headers[name] = mask
	}
	return shown
}

// Unmask replaces each mask in the URL and headers by what it stood for in
// previous, which is nil for a new endpoint. It leaves signing secrets alone.
// On an error, which is a *FieldError, nothing has changed.
func (d *Details) Unmask(previous *Endpoint) error {
	if previous == nil {
		previous = &Endpoint{}
	}
	address, err := unmaskURL(splitURL(d.URL), previous)
	if err != nil {
		return err
	}
	headers := maps.Clone(d.Headers)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if headers[name] != mask {
			continue
		}
		value, found := previous.header(name)
		if !found {
			return refuse(headerField(name), "this is a mask, and the endpoint has no such header for it to stand for: give the real value")
		}
		headers[name] = value
	}
	d.URL, d.Headers = address.String(), headers
	return nil
}

func (d *Details) header(name string) (string, bool) {
	for known, value := range d.Headers {
		if strings.EqualFold(known, name) {
			return value, true
		}
	}
	return "", false
}

func unmaskURL(address urlParts, previous *Endpoint) (urlParts, error) {
	old := splitURL(previous.URL)
	// A secret may follow its URL to HTTPS, but not to plain HTTP or to another host or port.
	sameHost := strings.EqualFold(address.host, old.host) &&
		(strings.EqualFold(address.scheme, old.scheme) || strings.EqualFold(address.scheme, "https://"))

	if userinfo := unescaped(address.userinfo); strings.Contains(userinfo, mask) {
		if userinfo != mask || old.userinfo == "" || !sameHost {
			return address, refuse("url", "a mask stands only for the user and password saved for the same host: give both in full")
		}
		address.userinfo = old.userinfo
	}
	if rest := unescaped(address.rest); strings.HasPrefix(rest, maskedPath) {
		if rest != maskedPath || !previous.hasChatURL() || !sameHost {
			return address, refuse("url", "a mask stands only for the whole path and query saved for the same host: give the URL in full")
		}
		address.rest = old.rest
	}
	return address, nil
}

// unescaped finds a mask that a client's URL library has percent-encoded.
func unescaped(text string) string {
	return strings.NewReplacer("%2A", "*", "%2a", "*").Replace(text)
}

// hasChatURL reports whether knowing the URL is enough to post to a chat.
func (e *Endpoint) hasChatURL() bool {
	address, err := url.Parse(e.URL)
	if err != nil || e.Format == FormatSlack || e.Format == FormatDiscord {
		return true
	}
	host := "." + strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
	return slices.ContainsFunc([]string{".hooks.slack.com", ".hooks.slack-gov.com", ".discord.com", ".discordapp.com"},
		func(chat string) bool { return strings.HasSuffix(host, chat) })
}

// urlParts is a URL cut where net/url cuts it, but with each part spelled as its owner wrote it.
type urlParts struct {
	// scheme ends in "://", and rest is the path and query.
	scheme, userinfo, host, rest string
}

func splitURL(raw string) urlParts {
	scheme, authority, found := strings.Cut(raw, "://")
	if !found {
		return urlParts{rest: raw}
	}
	parts := urlParts{scheme: scheme + "://"}
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority, parts.rest = authority[:end], authority[end:]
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
		return p.scheme + p.host + p.rest
	}
	return p.scheme + p.userinfo + "@" + p.host + p.rest
}
