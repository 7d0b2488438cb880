package engine

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// chatDomains are those of the services whose ways are known.
var chatDomains = map[string]Format{
	".hooks.slack.com": FormatSlack, ".hooks.slack-gov.com": FormatSlack, ".discord.com": FormatDiscord, ".discordapp.com": FormatDiscord,
}

// service returns the chat service that the endpoint posts to, by its host or else its format, or "".
func (e *Endpoint) service() Format {
	if address, err := url.Parse(e.URL); err == nil {
		host := "." + strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
		for domain, service := range chatDomains {
			if strings.HasSuffix(host, domain) {
				return service
			}
		}
	}
	if e.Format == FormatSlack || e.Format == FormatDiscord {
		return e.Format
	}
	return ""
}

// isGone reports whether the receiver says that the URL will never work again.
func (e *Endpoint) isGone(answer *Answer) bool {
	if code := answer.StatusCode; code != 404 {
		return code == 410
	}
	switch e.service() {
	case FormatDiscord: // it bans the address of a sender that goes on trying
		return true
	case FormatSlack:
		return slices.Contains([]string{"no_service", "channel_not_found"}, string(bytes.TrimSpace(answer.Body)))
	default:
		return false
	}
}

// confirmed has Discord answer only when it has saved the message. Otherwise it answers 204 to one that it drops.
func (p urlParts) confirmed() urlParts {
	if parameters := p.parameters(); !slices.ContainsFunc(parameters, func(given parameter) bool { return given.name == "wait=" }) {
		parameters = slices.DeleteFunc(parameters, func(given parameter) bool { return given == parameter{} })
		p.query = joinQuery(append(parameters, parameter{"wait=", "true"}))
	}
	return p
}

var (
	// discordInSeconds matches the versions of the API from 8 on. The URL that Discord hands out has none, and gets version 6.
	discordInSeconds = regexp.MustCompile(`/api/v([89]|[1-9]\d+)/`)
	// discordBodyWait does not parse the body, in which a mask may stand for any word.
	discordBodyWait = regexp.MustCompile(`"retry_after"\s*:\s*(\d+(\.\d+)?)`)
)

// discordWait reads a 429. Only a fraction is certain to be seconds; whole numbers are milliseconds in old versions
// of the API. A block by the proxy in front of it has a body of another kind, and its header is always in seconds.
func discordWait(address string, answer *Answer, now time.Time) time.Duration {
	inBody := discordBodyWait.FindSubmatch(answer.Body)
	unit := time.Millisecond
	switch {
	case inBody != nil && inBody[2] != nil:
		return retryAfter(string(inBody[1]), time.Second, now)
	case inBody == nil && len(answer.Body) > 0, discordInSeconds.MatchString(splitURL(address).path):
		unit = time.Second
	}
	if answer.RetryAfter == "" && inBody != nil {
		return retryAfter(string(inBody[1]), unit, now)
	}
	return retryAfter(answer.RetryAfter, unit, now)
}
