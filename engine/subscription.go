package engine

import "slices"

// Subscription says which messages an endpoint wants. The zero value wants none. Its JSON is a part of that of Settings.
type Subscription struct {
	EventTypes []TypePattern `json:"event_types"`
	Channels   Channels      `json:"channels"`
	Filter     string        `json:"filter"`

	compiled *Filter
	refusal  error // of a stored filter that no longer compiles
}

// Describes reports whether it is that of the settings.
func (s *Subscription) Describes(settings *Settings) bool {
	return slices.Equal(s.EventTypes, settings.EventTypes) && slices.Equal(s.Channels, settings.Channels) && s.Filter == settings.Filter
}

// CoversType reports whether one of the patterns matches.
func (s *Subscription) CoversType(messageType MessageType) bool {
	return slices.ContainsFunc(s.EventTypes, func(p TypePattern) bool { return p.Matches(messageType) })
}

// Takes reports whether the channels and one of the patterns subscribe to the topic.
func (s *Subscription) Takes(topic Topic) bool {
	return s.Channels.Admit(topic.Channels) && slices.ContainsFunc(s.EventTypes, func(p TypePattern) bool { return p.Takes(topic) })
}

// Passes is Filter.Matches, and true without a filter. It is not safe for concurrent use.
func (s *Subscription) Passes(input *FilterInput) (passes bool, err error) {
	if s.Filter == "" {
		return true, nil
	}
	if s.compiled == nil && s.refusal == nil {
		s.compiled, s.refusal = CompileFilter(s.Filter)
	}
	if s.refusal != nil {
		return false, s.refusal
	}
	return s.compiled.Matches(input)
}
