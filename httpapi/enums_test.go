package httpapi

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/eventstore"
)

func TestReplayStatusesAreThoseOfTheStore(t *testing.T) {
	t.Parallel()
	assert.Equal(t, api.ReplayStatus("").Values(),
		[]api.ReplayStatus{api.ReplayStatus(eventstore.ReplayRunning), api.ReplayStatus(eventstore.ReplayDone), api.ReplayStatus(eventstore.ReplayCancelled)})
}
