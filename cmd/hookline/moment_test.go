package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAMomentIsADateATimeOrATimeAgo(t *testing.T) {
	for text, want := range map[string]time.Time{
		"2030-01-31":                time.Date(2030, 1, 31, 0, 0, 0, 0, time.Local),
		"2030-01-31 09:05":          time.Date(2030, 1, 31, 9, 5, 0, 0, time.Local),
		"2030-01-31T09:05:07":       time.Date(2030, 1, 31, 9, 5, 7, 0, time.Local),
		"2030-01-31T09:00:00+02:00": time.Date(2030, 1, 31, 7, 0, 0, 0, time.UTC),
	} {
		var m moment
		require.NoError(t, m.UnmarshalText([]byte(text)))
		require.WithinDuration(t, want, m.Time, 0, text)
	}
	var m moment
	require.NoError(t, m.UnmarshalText([]byte("36h")))
	require.WithinDuration(t, time.Now().Add(-36*time.Hour), m.Time, time.Minute)
	require.ErrorContains(t, m.UnmarshalText([]byte("2030-02-31")), "is not a date")
}
