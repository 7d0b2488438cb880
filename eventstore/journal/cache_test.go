package journal

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

func TestAReadThatAnErasureOvertookDoesNotBringThePayloadBack(t *testing.T) {
	erased, other := &engine.Message{ID: engine.MessageID{1}}, &engine.Message{ID: engine.MessageID{2}}
	for name, meanwhile := range map[string]struct {
		happens    func(*messageCache)
		keepsOther bool
	}{
		"one": {func(c *messageCache) { c.forget(erased.ID) }, true},
		"more than are remembered": {func(c *messageCache) {
			c.forget(erased.ID)
			for range recentErasures {
				c.forget(engine.MessageID{3})
			}
		}, false},
		"some that were missed": {(*messageCache).forgetAll, false},
	} {
		c := newMessageCache()
		c.forget(engine.MessageID{4})
		before := c.erasures.Load()
		meanwhile.happens(c)
		c.put(before, erased, other)
		require.Nil(t, c.get(erased.ID), name)
		require.Equal(t, meanwhile.keepsOther, c.get(other.ID) != nil, name)

		c.put(c.erasures.Load(), other)
		require.NotNil(t, c.get(other.ID), name)
	}
}
