package httpapi

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/eventstore/query"
	"github.com/hookline/hookline/internal/convert"
)

func TestReplayStatusesAreThoseOfTheStore(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []query.ReplayStatus{query.ReplayRunning, query.ReplayDone, query.ReplayCancelled},
		convert.Strings[query.ReplayStatus](api.ReplayStatus("").Values()))
}
