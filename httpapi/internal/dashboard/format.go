package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/hookline/hookline/api"
)

const day = 24 * time.Hour

var templateFuncs = template.FuncMap{
	"asset":       assetURL,
	"join":        join[string],
	"sentence":    sentence,
	"count":       humanize.Comma,
	"counted":     counted,
	"millis":      func(ms int64) string { return span(time.Duration(ms) * time.Millisecond) },
	"relative":    relative,
	"clock":       clock,
	"exact":       func(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") },
	"summaryOf":   summaryOf,
	"nameOf":      nameOf,
	"overlapOf":   overlapOf,
	"conditionOf": conditionOf,
	"expiryOf":    expiryOf,
	"outlookOf":   outlookOf,
	"raiseButton": newRaiseButton,
	"share":       func(part *float64) string { return rounded(100*orZero(part)) + "%" },
	"blameOf":     blameOf,
	"latency":     latency,
	"answerOf":    answerOf,
	"standingOf":  standingOf,
	"stateOf":     stateOf,
	"tenantURL":   func(tenant api.Tenant) string { return Root + tenantPath(tenant) },
	"endpointURL": endpointURL,

	"tenantPath":    tenantPath,
	"eventTypePath": eventTypePath,
	"nextAttemptOf": nextAttemptOf,
	"awaitsRetries": awaitsRetries,
}

func endpointURL(e *api.Endpoint) string {
	return Root + tenantPath(e.Tenant) + "/endpoints/" + e.ID.String()
}

// messageURL leads to a message's page with the endpoint's deliveries at the top.
func messageURL(e *api.Endpoint, message api.MessageID) string {
	return Root + tenantPath(e.Tenant) + "/messages/" + message.String() + "?endpoint=" + e.ID.String()
}

func nameOf(e *api.Endpoint) string {
	_, address, _ := strings.Cut(e.URL, "://")
	return cmp.Or(e.Name, address)
}

// sentence dresses a phrase of the API's as a sentence.
func sentence(phrase string) string {
	first, size := utf8.DecodeRuneInString(phrase)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(phrase[size:], ".") + "."
}

func counted(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(n) + " " + many
}

// span writes a duration in its largest unit, with a decimal where that matters.
func span(d time.Duration) string {
	unit, name := time.Millisecond, "ms"
	switch {
	case d >= 2*day:
		unit, name = day, "days"
	case d >= time.Hour:
		unit, name = time.Hour, "h"
	case d >= time.Minute:
		unit, name = time.Minute, "min"
	case d >= time.Second:
		unit, name = time.Second, "s"
	}
	return rounded(float64(d)/float64(unit)) + "\u00a0" + name
}

func rounded(value float64) string {
	if value >= 10 {
		return strconv.Itoa(int(math.Round(value)))
	}
	return humanize.Ftoa(math.Round(value*10) / 10)
}

func clock(t time.Time) string { return t.UTC().Format("Jan 2, 15:04:05") }

func relative(t time.Time) string {
	ahead := time.Until(t)
	if near := ahead.Round(time.Minute); near >= time.Hour && near < 2*day { // whoever waits for it needs more than the hour
		return fmt.Sprintf("in %d\u00a0h %d\u00a0min", near/time.Hour, near%time.Hour/time.Minute)
	}
	unit, name := time.Second, "second"
	switch distance := ahead.Abs(); {
	case distance >= 2*day:
		unit, name = day, "day"
	case distance >= 90*time.Minute:
		unit, name = time.Hour, "hour"
	case distance >= time.Minute:
		unit, name = time.Minute, "minute"
	}
	words := counted(max(int64(ahead.Abs().Round(unit)/unit), 1), name, name+"s")
	if ahead > 0 {
		return "in " + words
	}
	return words + " ago"
}

// tone is the colour of a state, and a class in the stylesheet.
type tone string

const (
	good    tone = "good"
	warning tone = "warning"
	bad     tone = "bad"
	busy    tone = "busy"
	neutral tone = "neutral"
)

// badge is a state in a word or two and, where that is not enough, in a sentence.
type badge struct {
	Label, Reason string
	Tone          tone
}

func answerOf(a api.Answer) badge {
	if a.StatusCode == nil {
		return badge{Label: "No response", Reason: sentence(orZero(a.Error)), Tone: bad}
	}
	b := badge{Label: strings.TrimSpace(fmt.Sprintf("%d %s", *a.StatusCode, http.StatusText(*a.StatusCode))), Tone: bad}
	switch *a.StatusCode / 100 {
	case 2:
		b.Tone = good
	case 3:
		b.Reason = "Redirects are not followed. Give the endpoint the final URL."
	}
	return b
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		return *pointer
	}
	return value
}

func join[T any](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, ", ")
}
