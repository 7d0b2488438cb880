package service

import (
	"strconv"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/query"
)

// A key without payloads gets a mask for each of them, and for each response.
// What would make no sense without them, or could guess at them, it may not do at all.

func (c Caller) seesPayloads() bool { return c.key == nil || c.key.Payloads }

func (c *Call) maskData(m *engine.Message) {
	if !c.caller.seesPayloads() && m.Data != nil {
		m.Data = []byte(strconv.Quote(api.Mask))
	}
}

func (c *Call) maskAnswer(answer *engine.Answer) {
	if !c.caller.seesPayloads() && len(answer.Body) > 0 { // its Error quotes neither side
		answer.Body = []byte(api.Mask)
	}
}

func (c *Call) maskAnswers(d *query.Delivery) {
	for i := range d.Attempts {
		c.maskAnswer(&d.Attempts[i].Answer)
	}
}
