package engine

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/hookline/hookline/api"
)

const (
	// Mask stands for a secret value. It has the same length whatever it hides.
	Mask       = api.Mask
	maskedPath = "/" + Mask
	// maskRemnant is what is left of a mask that someone has typed into.
	maskRemnant = "****"
)

// Masked returns the details as anyone may see them: without signing secrets, and
// with a mask for each header value, the client secret and the key, for the URL's userinfo
// (the user too, which is often a token), for each value in its query, and for the path of a chat URL.
func (e *Endpoint) Masked() Details {
	shown := e.MaskedForAdmin()
	address := splitURL(shown.URL)
	parameters := address.parameters()
	for i, p := range parameters {
		if p.value != "" {
			parameters[i].value = Mask
		}
	}
	address.query = joinQuery(parameters)
	shown.URL = address.String()
	return shown
}

// MaskedForAdmin is Masked with the query in view, unless it is a chat URL's.
func (e *Endpoint) MaskedForAdmin() Details {
	address := splitURL(e.URL)
	if address.userinfo != "" {
		address.userinfo = Mask
	}
	if e.hasChatURL() {
		address.path, address.query = maskedPath, ""
	}
	shown := Details{URL: address.String(), Name: e.Name, Metadata: e.Metadata, Transform: e.Transform, Headers: maps.Clone(e.Headers)}
	shown.OAuth2, shown.TLS = e.OAuth2.masked(), e.TLS.masked()
	for name := range shown.Headers {
		shown.Headers[name] = Mask
	}
	return shown
}

// Unmask replaces each mask in the URL and headers by what it stood for in
// previous, which is nil for a new endpoint. It leaves signing secrets alone.
// On an error, which is a *FieldError, nothing has changed.
//
// A mask stands for a credential only at the host for which that was given.
// Whoever may change the URL could otherwise read it at a host of their own.
func (d *Details) Unmask(previous *Endpoint) error {
	if previous == nil {
		previous = &Endpoint{}
	}
	address, old := splitURL(d.URL), splitURL(previous.URL)
	sameHost := address.mayInherit(old)
	var err error
	if previous.URL != "" && (d.URL == previous.Masked().URL || d.URL == previous.MaskedForAdmin().URL) {
		address = old
	} else if address, err = unmaskURL(address, previous, sameHost); err != nil {
		return err
	}
	headers, err := unmaskHeaders(d.Headers, previous, sameHost)
	if err != nil {
		return err
	}
	d.URL, d.Headers = address.String(), headers
	return nil
}

// MayFollow reports whether saved credentials may be sent to another URL.
func (d *Details) MayFollow(address string) bool {
	return splitURL(address).mayInherit(splitURL(d.URL))
}

func unmaskHeaders(given map[string]string, previous *Endpoint, sameHost bool) (map[string]string, error) {
	headers := maps.Clone(given)
	var kept []string
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if strings.TrimSpace(headers[name]) != Mask {
			if err := refuseMask(headerField(name), headers[name]); err != nil {
				return nil, err
			}
			continue
		}
		value, found := previous.Header(name)
		if !found {
			return nil, refuse(headerField(name), "this is a mask, and the endpoint has no such header for it to stand for: give the real value")
		}
		headers[name], kept = value, append(kept, name)
	}
	if len(kept) > 0 && !sameHost {
		return nil, refuse(headerField(kept[0]),
			"saved headers do not follow the URL to another host or port, or to plain HTTP: give the value of %s again, or remove it",
			strings.Join(kept, " and of "))
	}
	return headers, nil
}

// refuseMask keeps a secret from being replaced by its own mask with something added or taken away.
func refuseMask(field, given string) error {
	if strings.Contains(given, maskRemnant) {
		return refuse(field, "this holds a mask, which can stand only for a whole saved value: give the real value in full")
	}
	return nil
}

// Header returns the value of a custom header, whatever the case of its name.
func (d *Details) Header(name string) (string, bool) {
	for known, value := range d.Headers {
		if strings.EqualFold(known, name) {
			return value, true
		}
	}
	return "", false
}

func unmaskURL(address urlParts, previous *Endpoint, sameHost bool) (urlParts, error) {
	old := splitURL(previous.URL)
	if userinfo := unescaped(address.userinfo); strings.Contains(userinfo, maskRemnant) {
		if userinfo != Mask || old.userinfo == "" || !sameHost {
			return address, refuse("url", "a mask stands only for the user and password saved for the same host: give both in full")
		}
		address.userinfo = old.userinfo
	}
	if path := unescaped(address.path); strings.Contains(path, maskRemnant) {
		if path != maskedPath || address.query != "" || !previous.hasChatURL() || !sameHost {
			return address, refuse("url", "a mask stands only for the whole path and query saved for the same host: give the URL in full")
		}
		address.path, address.query = old.path, old.query
		return address, nil
	}
	saved := map[string][]string{}
	for _, p := range old.parameters() {
		if p.value != "" {
			saved[p.name] = append(saved[p.name], p.value)
		}
	}
	parameters := address.parameters()
	for i, p := range parameters {
		values := saved[p.name] // those of one name are matched by their order
		if p.value != "" && len(values) > 0 {
			saved[p.name] = values[1:]
		}
		if !strings.Contains(unescaped(p.name+p.value), maskRemnant) {
			continue
		}
		// A client's URL library may have written a lone value as a name.
		if strings.TrimSuffix(unescaped(p.value), "=") != Mask || len(values) == 0 || !sameHost {
			return address, refuse("url", "a mask in the query stands only for the whole value saved under that name for the same host: give the real value")
		}
		parameters[i].value = values[0]
	}
	address.query = joinQuery(parameters)
	return address, nil
}

// unescaped finds a mask that a client's URL library has percent-encoded.
func unescaped(text string) string {
	return strings.NewReplacer("%2A", "*", "%2a", "*").Replace(text)
}

// hasChatURL reports whether knowing the URL is enough to post to a chat.
func (e *Endpoint) hasChatURL() bool {
	_, err := url.Parse(e.URL)
	return err != nil || e.service() != ""
}
