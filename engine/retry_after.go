package engine

import (
	"net/http" //nolint:depguard // for ParseTime, which does no I/O
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	maxRetryAfter = time.Hour
	// briefWait is the longest wait that spends no step of a schedule.
	briefWait = time.Minute
	// maxWaits is how often in a row a receiver may ask for a wait, and accept nothing, before it is just failing.
	maxWaits = 10
	// minRelief is the shortest wait that can stand in for the breaker.
	minRelief = time.Second
)

// askedWait returns how long the receiver asked to be left alone, or zero.
func (e *Endpoint) askedWait(answer *Answer, now time.Time) time.Duration {
	switch code := answer.StatusCode; {
	case code < 400: // on a redirect it is about the other URL
		return 0
	case code == 429 && e.service() == FormatDiscord:
		return discordWait(e.URL, answer, now)
	default:
		return retryAfter(answer.RetryAfter, time.Second, now)
	}
}

var decimal = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)$`)

// retryAfter reads a number of units, or a date. It returns zero for what is neither, or past.
func retryAfter(text string, unit time.Duration, now time.Time) time.Duration {
	text = strings.TrimSpace(text)
	if decimal.MatchString(text) {
		count, _ := strconv.ParseFloat(text, 64) // infinite, if it is out of range
		return time.Duration(min(count*float64(unit), float64(maxRetryAfter))).Round(time.Microsecond)
	}
	if date, err := http.ParseTime(text); err == nil && date.After(now) {
		return min(date.Sub(now), maxRetryAfter)
	}
	return 0
}

// hold sends nothing for the wait. It reports whether the answer only sets the receiver's
// pace, and so is no matter for the breaker, and whether it also spends no step of a schedule.
func (c *Circuit) hold(code int, wait time.Duration, now time.Time) (paces, free bool) {
	if wait == 0 {
		return false, false
	}
	busy := code == 429 || code == 503
	if busy && !now.Before(c.HoldUntil) { // requests that were in flight together share one wait
		c.Waits++
	}
	c.HoldUntil = later(c.HoldUntil, now.Add(wait))
	patient := c.Waits <= maxWaits
	return busy && (patient || wait >= minRelief), busy && patient && wait <= briefWait
}
