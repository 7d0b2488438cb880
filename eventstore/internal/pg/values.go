package pg

import (
	"time"

	"github.com/google/uuid"

	"github.com/hookline/hookline/engine"
)

// NewID returns a fresh id. Those of one process sort in the order of their making.
func NewID[I ~[16]byte]() I { return I(uuid.Must(uuid.NewV7())) }

// NullID stands for an id that may be absent.
func NullID[K engine.Prefixer](id engine.ID[K]) *uuid.UUID {
	if id.IsZero() {
		return nil
	}
	return (*uuid.UUID)(&id)
}

// NullTime makes the zero time NULL.
func NullTime(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

// NotNull makes a nil slice an empty array.
func NotNull[T any](values []T) []T {
	if values == nil {
		return []T{}
	}
	return values
}
