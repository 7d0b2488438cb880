package engine

import (
	"encoding/json"
	"slices"
	"strings"
)

// The most channels of a message and of an endpoint.
const (
	maxMessageChannels  = 16
	maxEndpointChannels = 100
)

// Channel names a part of a tenant's messages, such as those of one project.
type Channel string

// Channels are sorted, and hold none twice. Nil stands for none.
type Channels []Channel

// NewChannels makes a set of a list.
func NewChannels[T ~string](list []T) (set Channels) {
	for _, name := range list {
		set = append(set, Channel(name))
	}
	slices.Sort(set)
	return slices.Compact(set)
}

// ParseChannels reads a message's from a JSON list. It does not validate them. The error is a *FieldError.
func ParseChannels(list []byte) (Channels, error) {
	const longest = 64 << 10 // any that is valid, however it is escaped
	var names []string
	if len(list) > longest || json.Unmarshal(list, &names) != nil {
		return nil, refuse("channels", `use a list of up to %d strings, such as ["project_7"]`, maxMessageChannels)
	}
	return NewChannels(names), nil
}

// Admit reports whether an endpoint with these channels gets a message with those. One without any gets all.
func (c Channels) Admit(message Channels) bool { return len(c) == 0 || c.firstShared(message) != "" }

func (c Channels) firstShared(message Channels) Channel {
	for _, channel := range message {
		if _, shared := slices.BinarySearch(c, channel); shared {
			return channel
		}
	}
	return ""
}

// String joins them with commas, which no valid channel holds.
func (c Channels) String() string {
	var text strings.Builder
	for i, channel := range c {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString(string(channel))
	}
	return text.String()
}

// size is about how many bytes they take.
func (c Channels) size() (bytes int) {
	const perChannel = 16
	for _, channel := range c {
		bytes += perChannel + len(channel)
	}
	return bytes
}

func (c Channels) validate(most int) error {
	if len(c) > most {
		return refuse("channels", "list at most %d", most)
	}
	for _, channel := range c {
		if err := channel.Validate("channels"); err != nil {
			return err
		}
	}
	return nil
}

// Validate returns a *FieldError under field.
func (c Channel) Validate(field string) error {
	foreign := func(r rune) bool {
		return r > '~' || !isAlphanumeric(byte(r)) && !strings.ContainsRune(typeMarks+".", r)
	}
	if c == "" || len(c) > maxLabelLength || strings.ContainsFunc(string(c), foreign) {
		return refuse(field, `a channel has 1 to %d characters of A-Z, a-z, 0-9 and .%s, as in "project_7"`, maxLabelLength, typeMarks)
	}
	return nil
}
