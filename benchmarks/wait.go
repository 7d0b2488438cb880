package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const pollInterval = 25 * time.Millisecond

var errGaveUp = errors.New("gave up")

// await asks until the answer is yes, or gives up after the limit.
func await(ctx context.Context, what string, limit time.Duration, done func() (bool, error)) error {
	for deadline := time.Now().Add(limit); ; {
		if yes, err := done(); yes || err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%w waiting for %s after %s", errGaveUp, what, limit)
		}
		if err := pause(ctx, pollInterval); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(duration):
		return nil
	}
}
