package httpapi

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/internal/convert"
)

func TestReplayStatusesAreThoseOfTheStore(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []eventstore.ReplayStatus{eventstore.ReplayRunning, eventstore.ReplayDone, eventstore.ReplayCancelled},
		convert.Strings[eventstore.ReplayStatus](api.ReplayStatus("").Values()))
}
