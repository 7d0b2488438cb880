package engine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
)

const (
	maxURLLength     = 4096
	maxMetadataBytes = 16 << 10
	maxMetadataDepth = 32

	minTimeout = Duration(time.Millisecond)
	maxTimeout = Duration(30 * time.Second)

	maxRetryDelays = 100
	minRetryDelay  = Duration(10 * time.Millisecond)
	maxRetryDelay  = Duration(30 * 24 * time.Hour)

	maxEndpointInFlight = 256
	minRateLimit        = 0.0001
	maxRateLimit        = 1_000_000

	maxBreakerFailures = 1_000_000
	minBreakerCooldown = Duration(time.Millisecond)
	maxBreakerCooldown = Duration(24 * time.Hour)
)

// Validate checks, with ValidateChange and ValidateFilter, every field that an endpoint's owner
// can set, and returns the first fault as a *FieldError that quotes no secret. Whether
// the URL's address may be reached is for the sender to say.
func (e *Endpoint) Validate() error {
	target, err := parseEndpointURL(e.URL)
	if err != nil {
		return err
	}
	return cmp.Or(
		validateLabel("name", e.Name),
		validateLabel("external_id", e.ExternalID),
		validateLabel("former_id", e.FormerID),
		validateMetadata("metadata", e.Metadata),
		validateMetadata("private_metadata", e.PrivateMetadata),
		validateLocks(e.Locked),
		ValidateChoice("status", api.EndpointStatus(e.Status)),
		ValidateTypePatterns("event_types", e.EventTypes),
		e.Channels.validate(maxEndpointChannels),
		ValidateChoice("signature", api.SignatureScheme(e.Signature)),
		e.Secret.validate(e.Signature),
		e.validateHeaders(target.User != nil),
		ValidateChoice("format", api.Format(e.Format)),
		validateDuration("timeout", e.Timeout, minTimeout, maxTimeout),
		e.Retry.validate(),
		ValidateChoice("ordering", api.Ordering(e.Ordering)),
		e.validatePace(),
		e.Breaker.validate(),
	)
}

func parseEndpointURL(raw string) (*url.URL, error) {
	if err := validateLine("url", raw, maxURLLength); err != nil {
		return nil, err
	}
	if strings.ContainsFunc(raw, unicode.IsSpace) {
		return nil, refuse("url", "remove spaces, or write them as %%20")
	}
	if strings.Contains(raw, "#") {
		return nil, refuse("url", `remove the part from "#" on, which is never sent, or write "#" as %%23`)
	}
	parsed, err := url.Parse(raw)
	if err != nil { // its text quotes the URL
		return nil, refuse("url", `use a URL such as "https://example.com/webhooks", with special characters percent-encoded`)
	}
	if (parsed.Scheme != "https" && parsed.Scheme != "http") || parsed.Hostname() == "" {
		return nil, refuse("url", `give a URL that starts with "https://" and a host, such as "https://example.com/webhooks"`)
	}
	if parsed.Port() != "" {
		if port, err := strconv.ParseUint(parsed.Port(), 10, 16); err != nil || port == 0 {
			return nil, refuse("url", "use a port from 1 to 65535")
		}
	}
	return parsed, nil
}

func validateMetadata(field string, metadata []byte) error {
	value := jsontext.Value(metadata)
	switch {
	case len(value) > maxMetadataBytes:
		return refuse(field, "use at most %d bytes", maxMetadataBytes)
	case len(value) == 0 || string(value) == "null":
		return nil
	case value.Kind() != '{' || !value.IsValid():
		return refuse(field, `use a JSON object in valid Unicode and without repeated names, such as {"team": "billing"}`)
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(metadata))
	for {
		token, err := decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil || decoder.StackDepth() > maxMetadataDepth:
			return refuse(field, "nest at most %d levels deep", maxMetadataDepth)
		case token.Kind() == '"' && strings.Contains(token.String(), "\x00"):
			return refuse(field, "remove the NUL character")
		}
	}
}

// ValidateChoice checks that a value is one that the API lists. The error is a *FieldError under field.
func ValidateChoice[E api.Enum[E]](field string, value E) error {
	if choices := value.Values(); !slices.Contains(choices, value) {
		return refuse(field, "use one of %q", choices)
	}
	return nil
}

func validateDuration(field string, value, least, most Duration) error {
	if value < least || value > most {
		return refuse(field, "use a duration from %s to %s", least, most)
	}
	return nil
}

func (p *RetryPolicy) validate() error {
	if len(p.Schedule) > maxRetryDelays {
		return refuse("retry.schedule", "list at most %d delays", maxRetryDelays)
	}
	for i, delay := range p.Schedule {
		if err := validateDuration(fmt.Sprintf("retry.schedule[%d]", i), delay, minRetryDelay, maxRetryDelay); err != nil {
			return err
		}
	}
	return nil
}

func (s *Settings) validatePace() error {
	rateInRange := s.RateLimit >= minRateLimit && s.RateLimit <= maxRateLimit // false for NaN
	switch {
	case s.MaxInFlight < 0 || s.MaxInFlight > maxEndpointInFlight:
		return refuse("max_in_flight", "use a number from 1 to %d", maxEndpointInFlight)
	case s.Ordering == Strict && s.MaxInFlight > 1:
		return refuse("max_in_flight", `"strict" ordering sends one request at a time: use 1, or the ordering "key" or "best_effort"`)
	case s.RateLimit != 0 && !rateInRange:
		return refuse("rate_limit", "use %g to %d attempts a second, or null for no limit", minRateLimit, maxRateLimit)
	}
	return nil
}

func (p BreakerPolicy) validate() error {
	switch {
	case p.Failures < 0 || p.Failures > maxBreakerFailures:
		return refuse("breaker.failures", "use a number from 1 to %d, or 0 to turn the breaker off", maxBreakerFailures)
	case p == BreakerPolicy{}:
		return nil
	}
	return validateDuration("breaker.cooldown", p.Cooldown, minBreakerCooldown, maxBreakerCooldown)
}
