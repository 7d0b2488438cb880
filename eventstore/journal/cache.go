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
)

// messageCache holds the messages appended or read last, so that a delivery
// that keeps up never reads its payload back. When the young generation is
// full the old one is dropped whole: payloads are needed once, and soon.
type messageCache struct {
	mu         sync.Mutex
	young, old map[engine.MessageID]*engine.Message
	youngBytes int
	// erasures counts the calls of forget.
	erasures atomic.Int64
}

func newMessageCache() *messageCache {
	return &messageCache{young: map[engine.MessageID]*engine.Message{}}
}

func (c *messageCache) put(messages ...*engine.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range messages {
		if c.youngBytes >= generationBytes {
			c.old, c.young, c.youngBytes = c.young, make(map[engine.MessageID]*engine.Message, len(c.young)), 0
		}
		c.young[m.ID] = m
		c.youngBytes += cap(m.Data) + messageOverhead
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
	c.erasures.Add(1)
}
