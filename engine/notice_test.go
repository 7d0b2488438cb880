package engine_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

// The first attempt is made from memory, and later ones from what Postgres kept.
func TestANoticeHasNoFinerTimestampThanIsStored(t *testing.T) {
	stored := time.Date(2030, 1, 1, 0, 0, 0, 123_456_000, time.UTC)
	now := stored.Add(789 * time.Nanosecond)
	require.Equal(t, stored, engine.EndpointNotice(engine.EventEndpointCreated, validEndpoint(), now).Timestamp)
	require.Equal(t, stored, engine.FailureNotice(validEndpoint(), &engine.Outcome{}, now).Timestamp)
}
