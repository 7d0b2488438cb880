package svix

import (
	"slices"
	"strconv"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/input"
	"github.com/hookline/hookline/internal/service"
)

// status is that of an attempt, or of a message at an endpoint.
type status int

const (
	statusSuccess status = iota
	// statusPending is one that Svix no longer gives anything.
	statusPending
	statusFail
	statusSending
	// statusCanceled is unknown to older SDKs, which would refuse the whole reply. What is cancelled shows as failed.
	statusCanceled
)

var statusTexts = [...]string{statusSuccess: "success", statusFail: "fail", statusSending: "sending"}

// Svix's statuses, as the statuses that they stand for: of a delivery, and of the delivery after an attempt.
var (
	deliveryStatuses = map[status][]engine.DeliveryStatus{
		statusSuccess: {engine.Succeeded}, statusFail: {engine.Failed, engine.Cancelled}, statusSending: {engine.Pending},
	}
	attemptStatuses = map[status][]engine.DeliveryStatus{
		statusSuccess: {engine.Succeeded}, statusFail: {engine.Failed, engine.Cancelled, engine.Pending},
	}
)

type statusOut struct {
	Status     status        `json:"status"`
	StatusText newer[string] `json:"statusText,omitempty"`
}

func showStatus(meanings map[status][]engine.DeliveryStatus, own engine.DeliveryStatus) statusOut {
	shown := statusFail
	for candidate, meant := range meanings {
		if slices.Contains(meant, own) {
			shown = candidate
		}
	}
	return statusOut{shown, newer[string]{statusTexts[shown]}}
}

// statusFilter reads the parameter status, which narrows nothing if it is absent. None says that nothing has that status.
func (c *call) statusFilter(meanings map[status][]engine.DeliveryStatus) (meant []engine.DeliveryStatus, none bool, err error) {
	text := c.query.Get("status")
	if text == "" {
		return nil, false, nil
	}
	number, err := strconv.Atoi(text)
	if err != nil || status(number) < statusSuccess || status(number) > statusCanceled {
		return nil, false, input.Invalid("status", "use %d for success, %d for fail or %d for sending", statusSuccess, statusFail, statusSending)
	}
	meant = meanings[status(number)]
	return meant, meant == nil, nil
}

// progressOut says what has become of a message at an endpoint.
type progressOut struct {
	statusOut
	NextAttempt time.Time `json:"nextAttempt,omitzero"`
}

func showProgress(latest service.Delivery) progressOut {
	return progressOut{showStatus(deliveryStatuses, latest.Status), latest.NextAttemptAt.UTC()}
}
