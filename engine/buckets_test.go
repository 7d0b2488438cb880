package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestBucketsAreNarrowAndKeepTheReleasedBounds(t *testing.T) {
	t.Parallel()
	bounds := Buckets(365 * 24 * time.Hour)
	for i := 1; i < len(bounds); i++ {
		assert.Greater(t, bounds[i], bounds[i-1])
		assert.Less(t, bounds[i]/bounds[i-1], 1.334, "at %v", bounds[i])
	}
	assert.Subset(t, bounds, []float64{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800, 7200, 86400})
	assert.Equal(t, []float64{0.001, 0.00125, 0.0015, 0.002}, Buckets(1600*time.Microsecond))
}
