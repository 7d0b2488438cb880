package httpapi

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/eventstore/query"
)

func TestReplayStatusesAreThoseOfTheStore(t *testing.T) {
	t.Parallel()
	assert.Equal(t, api.ReplayStatus("").Values(),
		[]api.ReplayStatus{api.ReplayStatus(query.ReplayRunning), api.ReplayStatus(query.ReplayDone), api.ReplayStatus(query.ReplayCancelled)})
}
