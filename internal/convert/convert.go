// Package convert carries values between the types of the API and those of the engine.
package convert

// Each converts each item. Nil stays nil, and an empty list stays empty.
func Each[From, To any](list []From, convert func(From) To) []To {
	if list == nil {
		return nil
	}
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// Strings is Each between two types of string.
func Strings[To, From ~string](list []From) []To {
	return Each(list, func(item From) To { return To(item) })
}

// Numbers is Each between two types of integer, such as durations.
func Numbers[To, From ~int64](list []From) []To {
	return Each(list, func(item From) To { return To(item) })
}

// OrNil turns the zero value into nil.
func OrNil[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// ValueOr turns nil into another value.
func ValueOr[T any](value *T, otherwise T) T {
	if value == nil {
		return otherwise
	}
	return *value
}
