package engine

import (
	"bytes"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
)

// LockedError means that a token would change what only the admin may.
type LockedError struct {
	Field string
	// Deletion says that the field would go with its endpoint.
	Deletion bool
}

func (e *LockedError) Error() string { return "only the admin can change " + e.Field }

// Locks reports whether only the admin may change a field.
func (s *Settings) Locks(field api.Lock) bool { return slices.Contains(s.Locked, field) }

// LocksStatus reports whether only the admin may change the status.
func (s *Settings) LocksStatus() bool { return s.Locks(api.LockStatus) }

// CheckLocks returns a *LockedError unless a token may make e of before. It goes by
// what comes of a change and not by what was asked, so there is no way round.
func (e *Endpoint) CheckLocks(before *Endpoint) error {
	if !slices.Equal(e.Locked, before.Locked) {
		return &LockedError{Field: "locked"}
	}
	if e.FormerID != before.FormerID {
		return &LockedError{Field: "former_id"}
	}
	differs := e.Differences(before)
	for _, field := range before.Locked {
		if differs[field] {
			return &LockedError{Field: string(field), Deletion: e.Status == Deleted}
		}
	}
	return nil
}

// ChangedOnlyInPrivate reports whether the private metadata is all that sets e apart from before.
func (e *Endpoint) ChangedOnlyInPrivate(before *Endpoint) bool {
	return !SameMetadata(e.PrivateMetadata, before.PrivateMetadata) && slices.Equal(e.Locked, before.Locked) &&
		!slices.Contains(slices.Collect(maps.Values(e.Differences(before))), true)
}

// Differences says of each field that can be locked whether it differs in effect. The tenant's ceilings do not count: they may be raised.
func (e *Endpoint) Differences(o *Endpoint) map[api.Lock]bool {
	legacy, otherLegacy := e.LegacySignature, o.LegacySignature
	return map[api.Lock]bool{
		api.LockURL:             e.URL != o.URL,
		api.LockName:            e.Name != o.Name,
		api.LockExternalID:      e.ExternalID != o.ExternalID,
		api.LockMetadata:        !SameMetadata(e.Metadata, o.Metadata),
		api.LockStatus:          e.Status != o.Status,
		api.LockEventTypes:      !slices.Equal(e.EventTypes, o.EventTypes),
		api.LockChannels:        !slices.Equal(e.Channels, o.Channels),
		api.LockFilter:          e.Filter != o.Filter,
		api.LockSecret:          e.Secret != o.Secret || !slices.Equal(e.Retired, o.Retired),
		api.LockSignature:       e.Signature != o.Signature,
		api.LockLegacySignature: legacy != otherLegacy && (legacy == nil || otherLegacy == nil || *legacy != *otherLegacy),
		api.LockHeaderPrefix:    e.SvixHeaders != o.SvixHeaders,
		api.LockHeaders:         !maps.Equal(e.Headers, o.Headers),
		api.LockOAuth2:          !e.OAuth2.Equal(o.OAuth2),
		api.LockTLS:             !e.TLS.Equal(o.TLS),
		api.LockFormat:          e.Format != o.Format || e.Transform != o.Transform, // which takes its place
		api.LockTransform:       e.Transform != o.Transform,
		api.LockTimeout:         e.Timeout != o.Timeout,
		api.LockRetry: !slices.Equal(e.Retry.Schedule, o.Retry.Schedule) ||
			e.Retry.StopOn4xx != o.Retry.StopOn4xx || e.Retry.DisableOnExhaustion != o.Retry.DisableOnExhaustion,
		api.LockOrdering:    e.Ordering != o.Ordering,
		api.LockMaxInFlight: e.Settings.InFlightLimit() != o.Settings.InFlightLimit(), // which the ordering can move
		api.LockRateLimit:   e.RateLimit != o.RateLimit,
		api.LockBreaker:     e.Breaker != o.Breaker,
	}
}

// SameMetadata ignores spaces, escapes and the order of names, and takes none for an empty object. Numbers must be spelled alike.
func SameMetadata(a, b []byte) bool {
	canonical := func(text []byte) ([]byte, error) {
		if len(text) == 0 {
			return []byte("{}"), nil
		}
		return jsontext.AppendFormat(nil, text, jsontext.ReorderRawObjects(true))
	}
	x, errX := canonical(a)
	y, errY := canonical(b)
	return errX == nil && errY == nil && bytes.Equal(x, y)
}

func validateLocks(locked []api.Lock) error {
	for _, field := range locked {
		if err := ValidateChoice("locked", field); err != nil {
			return err
		}
	}
	return nil
}
