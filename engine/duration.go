package engine

import (
	"time"

	"github.com/hookline/hookline/api"
)

// Duration is a time.Duration that is stored as the API writes it, such as "500ms" or "4h".
type Duration time.Duration

func (d Duration) String() string { return api.Duration(d).String() }

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return api.Duration(d).MarshalText() }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error { return (*api.Duration)(d).UnmarshalText(text) }
