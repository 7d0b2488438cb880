package api

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Duration is a time.Duration that is written as text, such as "500ms" or "4h".
type Duration time.Duration

// String leaves out zero minutes and seconds: "4h", not "4h0m0s".
func (d Duration) String() string {
	text := time.Duration(d).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what time.ParseDuration does, which may begin with whole days of 24 hours: "30d", "1d12h".
func (d *Duration) UnmarshalText(text []byte) error {
	const hoursInDay = 24
	withoutDays := strings.TrimSpace(string(text))
	if number, rest, found := strings.Cut(withoutDays, "d"); found {
		if days, err := strconv.ParseUint(number, 10, 32); err == nil {
			withoutDays = fmt.Sprintf("%dh%s", days*hoursInDay, rest)
		}
	}
	parsed, err := time.ParseDuration(withoutDays)
	if err != nil {
		return fmt.Errorf(`%.40q is not a duration: write a number and a unit (ms, s, m, h, or d for whole days), such as "500ms" or "48h"`, text)
	}
	*d = Duration(parsed)
	return nil
}
