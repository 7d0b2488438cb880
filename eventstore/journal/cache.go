package journal

import (
	"sync"
	"sync/atomic"

	"github.com/hookline/hookline/engine"
)

const (
	generationBytes = 8 << 20
	// messageOverhead is roughly what a cached message costs beyond its data.
	messageOverhead = 400
	// recentErasures are remembered. A read that more have overtaken is not cached at all.
	recentErasures = 256
)

// messageCache holds the messages appended or read last, so that a delivery
// that keeps up never reads its payload back. When the young generation is
// full the old one is dropped whole: payloads are needed once, and soon.
type messageCache struct {
	mu         sync.Mutex
	young, old map[engine.MessageID]*engine.Message
	youngBytes int
	// erasures counts what was forgotten, and erased has the last of that.
	erasures atomic.Int64
	erased   [recentErasures]engine.MessageID
	// emptiedAt is the count after the last forgetAll.
	emptiedAt int64
}

func newMessageCache() *messageCache {
	return &messageCache{young: map[engine.MessageID]*engine.Message{}}
}

// put leaves out what has been forgotten since the count of erasures was as given: that was before the messages were read or written.
func (c *messageCache) put(erasures int64, messages ...*engine.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if erasures < c.emptiedAt || c.erasures.Load()-erasures > recentErasures {
		return
	}
	erased := map[engine.MessageID]bool{}
	for n := erasures; n < c.erasures.Load(); n++ {
		erased[c.erased[n%recentErasures]] = true
	}
	for _, m := range messages {
		if erased[m.ID] {
			continue
		}
		if c.youngBytes >= generationBytes {
			c.old, c.young, c.youngBytes = c.young, make(map[engine.MessageID]*engine.Message, len(c.young)), 0
		}
		c.young[m.ID] = m
		c.youngBytes += m.Size() + cap(m.Data) - len(m.Data) + messageOverhead
	}
}

func (c *messageCache) get(id engine.MessageID) *engine.Message {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m := c.young[id]; m != nil {
		return m
	}
	return c.old[id]
}

func (c *messageCache) forget(id engine.MessageID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.young, id)
	delete(c.old, id)
	c.erased[(c.erasures.Add(1)-1)%recentErasures] = id
}

// forgetAll is for when it is not known which messages were erased.
func (c *messageCache) forgetAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.young, c.old, c.youngBytes = map[engine.MessageID]*engine.Message{}, nil, 0
	c.emptiedAt = c.erasures.Add(1)
}
