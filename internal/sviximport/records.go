package sviximport

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/internal/convert"
)

// These are Svix's records, with the names of its older and its newer versions.

type application struct {
	ID        api.Tenant        `json:"id"`
	UID       string            `json:"uid"`
	Name      string            `json:"name"`
	Metadata  map[string]string `json:"metadata"`
	UpdatedAt time.Time         `json:"updatedAt"`
	throttle
}

func (a *application) path() string { return apiPath + "/app/" + url.PathEscape(string(a.ID)) }

type throttle struct {
	ThrottleRate float64 `json:"throttleRate"`
	RateLimit    float64 `json:"rateLimit"`
}

func (t throttle) rate() *float64 { return convert.OrNil(cmp.Or(t.ThrottleRate, t.RateLimit)) }

type endpoint struct {
	ID          string            `json:"id"`
	UID         string            `json:"uid"`
	URL         string            `json:"url"`
	Description string            `json:"description"`
	Metadata    map[string]string `json:"metadata"`
	Disabled    bool              `json:"disabled"`
	EventTypes  []api.TypePattern `json:"eventTypes"`
	FilterTypes []api.TypePattern `json:"filterTypes"`
	Channels    []api.Channel     `json:"channels"`
	throttle

	// Key, Headers and Sensitive each come from a route of their own.
	Key       string            `json:"key"`
	Headers   map[string]string `json:"headers"`
	Sensitive []string          `json:"sensitive"`
}

type eventType struct {
	Name         api.MessageType            `json:"name"`
	Description  string                     `json:"description"`
	Archived     bool                       `json:"archived"`
	Deprecated   bool                       `json:"deprecated"`
	Schemas      map[string]json.RawMessage `json:"schemas"`
	GroupName    string                     `json:"groupName"`
	FeatureFlag  string                     `json:"featureFlag"`
	FeatureFlags []string                   `json:"featureFlags"`
	UpdatedAt    time.Time                  `json:"updatedAt"`
}

// The most characters that Hookline takes.
const maxName, maxDescription = 255, 2000

// asName returns free text on one line that is short enough.
func asName(text string) string {
	return cut(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text), maxName)
}

func cut(text string, most int) string {
	characters := []rune(text)
	return string(characters[:min(len(characters), most)])
}

// metadataOf is never null.
func metadataOf(values map[string]string) json.RawMessage {
	if values == nil {
		values = map[string]string{}
	}
	text, _ := json.Marshal(values)
	return text
}

// replacing returns the merge patch that makes wanted of the present metadata.
func replacing(present json.RawMessage, wanted map[string]string) json.RawMessage {
	var had map[string]json.RawMessage
	_ = json.Unmarshal(present, &had) // an object, or nothing
	patch := map[string]*string{}
	for name := range had {
		patch[name] = nil
	}
	for name, value := range wanted {
		patch[name] = &value
	}
	text, _ := json.Marshal(patch)
	return text
}
