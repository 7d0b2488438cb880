package api

// Lock names a field of an endpoint that only the admin may change.
type Lock string

// The fields that can be locked.
const (
	LockURL             Lock = "url"
	LockName            Lock = "name"
	LockExternalID      Lock = "external_id"
	LockMetadata        Lock = "metadata"
	LockStatus          Lock = "status"
	LockEventTypes      Lock = "event_types"
	LockChannels        Lock = "channels"
	LockFilter          Lock = "filter"
	LockSecret          Lock = "secret"
	LockSignature       Lock = "signature"
	LockLegacySignature Lock = "legacy_signature"
	LockHeaderPrefix    Lock = "header_prefix"
	LockHeaders         Lock = "headers"
	LockOAuth2          Lock = "oauth2"
	LockTLS             Lock = "tls"
	LockFormat          Lock = "format"
	LockTransform       Lock = "transform"
	LockTimeout         Lock = "timeout"
	LockRetry           Lock = "retry"
	LockOrdering        Lock = "ordering"
	LockMaxInFlight     Lock = "max_in_flight"
	LockRateLimit       Lock = "rate_limit"
	LockBreaker         Lock = "breaker"
)

// Values implements [Enum].
func (Lock) Values() []Lock {
	return []Lock{
		LockURL, LockName, LockExternalID, LockMetadata, LockStatus, LockEventTypes, LockChannels, LockFilter, LockSecret, LockSignature,
		LockLegacySignature, LockHeaderPrefix, LockHeaders, LockFormat, LockTransform, LockTimeout, LockRetry, LockOrdering, LockMaxInFlight, LockRateLimit, LockBreaker,
		LockOAuth2, LockTLS,
	}
}
