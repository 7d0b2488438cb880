package engine

import "time"

const envelopeBytes = len(`{"type":"","timestamp":"","data":}`) + len(time.RFC3339Nano)

func (f Format) body(m *Message) []byte {
	switch f {
	case FormatRaw:
		return m.Data
	case FormatSlack:
		return slackBody(m)
	case FormatDiscord:
		return discordBody(m)
	default:
		return standardBody(m)
	}
}

// standardBody appends bytes, because a JSON encoder would rewrite the data. A valid type needs no escaping.
func standardBody(m *Message) []byte {
	body := make([]byte, 0, envelopeBytes+len(m.Type)+len(m.Data))
	body = append(body, `{"type":"`...)
	body = append(body, m.Type...)
	body = append(body, `","timestamp":"`...)
	body = m.Timestamp.UTC().AppendFormat(body, time.RFC3339Nano)
	body = append(body, `","data":`...)
	body = append(body, m.Data...)
	return append(body, '}')
}
