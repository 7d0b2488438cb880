package engine

// Topic is what event_types and channels see of a message.
type Topic struct {
	Type     MessageType
	Channels Channels
	// Notice says that Hookline made the message for a tenant's own endpoints.
	Notice bool
}

// Topic returns the message's.
func (m *Message) Topic() Topic { return Topic{m.Type, m.Channels, IsNotice(m.ID)} }

// Topic returns the message's.
func (m *LoggedMessage) Topic() Topic { return Topic{m.Type, m.Channels, IsNotice(m.ID)} }

// Takes reports whether the pattern subscribes to the topic. A notice has to be asked for, by at least its first segment.
func (p TypePattern) Takes(topic Topic) bool {
	return p.Matches(topic.Type) && (!topic.Notice || p[0] != '*')
}

// A producer may use the type of a notice for messages of its own, so it is the id that tells them apart,
// wherever a message or a delivery goes. A notice to a tenant has a UUID of version 8, and all else one of version 7.
const noticeVersion = 8

func noticeID(id MessageID) MessageID {
	id[6] = noticeVersion<<4 | id[6]&0x0f
	return id
}

// IsNotice reports whether the message is a notice to a tenant.
func IsNotice(id MessageID) bool { return id[6]>>4 == noticeVersion }
