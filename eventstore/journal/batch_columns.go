package journal

import "github.com/hookline/hookline/engine"

type attemptColumns struct {
	partition, epoch, endpoint, cause, message, messageID, number, queuedAt, startedAt column
	duration, statusCode, failure, response, result, dueAt, circuit, resumed           column
	messageType, hookline, queue, held, earlier, version, spared, signedAfter          column
}

// columns are in the order of the function's parameters.
func (c *attemptColumns) columns() []*column {
	return []*column{
		&c.partition, &c.epoch, &c.endpoint, &c.cause, &c.message, &c.messageID, &c.number, &c.queuedAt, &c.startedAt,
		&c.duration, &c.statusCode, &c.failure, &c.response, &c.result, &c.dueAt, &c.circuit, &c.resumed,
	}
}

// lastColumns end the function's parameters.
func (c *attemptColumns) lastColumns() []*column {
	return []*column{&c.messageType, &c.hookline, &c.queue, &c.held, &c.earlier, &c.version, &c.spared, &c.signedAfter}
}

func (c *attemptColumns) add(a *recordedAttempt) {
	c.partition.smallint(int(a.lease.Partition))
	c.epoch.bigint(a.lease.Epoch)
	c.endpoint.uuid(a.endpoint)
	c.cause.bigint(int64(a.Delivery.Place.Cause))
	c.message.bigint(int64(a.Delivery.Place.Message))
	c.messageID.uuid(a.Delivery.MessageID)
	c.number.smallint(a.Number())
	c.queuedAt.time(a.Delivery.QueuedAt)
	c.startedAt.time(a.StartedAt)
	c.duration.integer(int32(min(a.Duration, maxRecordedDuration).Microseconds()))
	c.statusCode.smallint(a.Answer.StatusCode)
	c.failure.text(a.Answer.Error)
	c.response.bytea(a.Answer.Body)
	c.result.text(string(a.Result))
	c.dueAt.time(a.DueAt)
	c.circuit.text(a.circuit)
	c.resumed.bigint(int64(a.resumed))
	c.messageType.text(string(a.Type))
	if a.Split {
		c.hookline.bigint(a.Latency.Hookline.Microseconds())
	} else {
		c.hookline.bigint(-1)
	}
	c.queue.bigint(a.Latency.Queue.Microseconds())
	c.held.bigint(a.Latency.Held.Microseconds())
	c.earlier.bigint(max(0, a.Latency.Receiver-a.Duration).Microseconds())
	c.version.bigint(int64(a.Version))
	c.spared.smallint(a.Spared)
	if a.SignedAt.IsZero() {
		c.signedAfter.bigint(0)
	} else {
		c.signedAfter.bigint(a.SignedAt.Unix() - a.StartedAt.Unix())
	}
}

type messageColumns struct {
	step, id, tenant, messageType, timestamp, lane, traceparent, key, fingerprint, orderingKey, data column
	// channels is the function's last parameter.
	channels column

	keyed bool
	rows  []messageRow
}

// messageRow says whose a message is, and which of the proposal's. The notice of a change has no request.
type messageRow struct {
	// message is nil after the append, unless that has stored it.
	message  *engine.Message
	step     int32
	request  *request
	proposal *proposal
	index    int
}

// columns are in the order of the function's parameters.
func (c *messageColumns) columns() []*column {
	return []*column{
		&c.step, &c.id, &c.tenant, &c.messageType, &c.timestamp, &c.lane, &c.traceparent, &c.key, &c.fingerprint, &c.orderingKey, &c.data,
	}
}

func (c *messageColumns) add(row messageRow) {
	m := row.message
	c.rows = append(c.rows, row)
	c.step.integer(row.step)
	c.id.uuid(m.ID)
	c.tenant.text(string(m.Tenant))
	c.messageType.text(string(m.Type))
	c.timestamp.time(m.Timestamp)
	c.lane.bigint(int64(m.Lane()))
	c.traceparent.text(m.Traceparent)
	c.key.text(m.IdempotencyKey)
	c.orderingKey.text(m.OrderingKey)
	c.data.bytea(m.Data)
	c.channels.text(m.Channels.String())
	if m.IdempotencyKey == "" {
		c.fingerprint.bytea(nil)
		return
	}
	sum := m.Fingerprint()
	c.fingerprint.bytea(sum[:])
	c.keyed = true
}

// stored returns the messages that this append stored, with their positions,
// and tells the requests which of theirs were known.
func (c *messageColumns) stored(base engine.Position, reply *appended) []*engine.Message {
	for _, ordinal := range reply.known {
		row := &c.rows[ordinal-1]
		row.message = nil
		if r := row.request; r != nil {
			if r.known == nil {
				r.known = map[int]bool{}
			}
			r.known[row.index] = true
		}
	}
	stored := make([]*engine.Message, 0, len(c.rows))
	for i, row := range c.rows {
		if _, refused := reply.refused[row.step]; refused {
			c.rows[i].message = nil
		} else if row.message != nil {
			row.message.Position, row.message.AcceptedAt = base+engine.Position(i+1), reply.at
			stored = append(stored, row.message)
		}
	}
	return stored
}
