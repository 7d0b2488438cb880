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
		if m.reshaped {
			return m.Data
		}
		return standardBody(m)
	}
}

// Enveloped returns a copy whose Data lies inside its body in the standard
// format, so that requests for it copy nothing. It must not be changed.
func (m *Message) Enveloped() *Message {
	enveloped := *m
	enveloped.envelope = standardBody(m)
	end := len(enveloped.envelope) - len("}")
	enveloped.Data = enveloped.envelope[end-len(m.Data) : end : end]
	return &enveloped
}

// standardBody appends bytes, because a JSON encoder would rewrite the data. A valid type needs no escaping.
func standardBody(m *Message) []byte {
	if m.envelope != nil {
		return m.envelope
	}
	body := make([]byte, 0, envelopeBytes+len(m.Type)+len(m.Data))
	body = append(body, `{"type":"`...)
	body = append(body, m.Type...)
	body = append(body, `","timestamp":"`...)
	body = m.Timestamp.UTC().AppendFormat(body, time.RFC3339Nano)
	body = append(body, `","data":`...)
	body = append(body, m.Data...)
	return append(body, '}')
}
