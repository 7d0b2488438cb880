package sviximport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	apiPath = "/api/v1"
	// pageLength is the most that Svix allows.
	pageLength    = 250
	maxReplyBytes = 64 << 20
	// outagePatience is how long a server that has answered before may fail. A 429 is waited out however long it lasts.
	outagePatience = time.Minute
	longestPause   = 5 * time.Minute
)

// Source is the API of a Svix server.
type Source struct {
	// Throttled, unless nil, is called at the first 429.
	Throttled func()

	base, token string
	web         http.Client
	answered    atomic.Bool
	throttled   sync.Once
	// quietUntil, in Unix nanoseconds, holds back all requests after one has had a 429.
	quietUntil atomic.Int64
}

// NewSource takes a URL as people write it: with or without its scheme, "/api/v1" and a last slash. It makes no request.
func NewSource(address, token string) (*Source, error) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "https://" + address
	}
	base := strings.TrimSuffix(strings.TrimRight(address, "/"), apiPath)
	if parsed, err := url.Parse(base); err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") ||
		parsed.Hostname() == "" || parsed.User != nil || strings.ContainsAny(base, "?#") {
		return nil, errors.New("the URL for Svix is not that of a server: write it as https://api.eu.svix.com, without a password or a query")
	}
	if token = strings.TrimPrefix(token, "Bearer "); strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return nil, errors.New("the token for Svix has a space, a line break or another character that none has: give the token alone")
	}
	return &Source{base: base, token: token, web: http.Client{
		Timeout:       time.Minute,
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: workers},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// statusError is an answer other than 200. It has none of the server's words, which could repeat the token.
type statusError struct {
	path   string
	status int
	// explained says that it had the body of Svix's errors, which a route that the server lacks has not.
	explained bool
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("Svix answered %d to GET %s", e.status, e.path)
	switch {
	case e.status == http.StatusUnauthorized:
		return text + ": check the token, and that the URL is that of its region"
	case e.status == http.StatusForbidden:
		return text + ": use a token for the whole environment, which may read secrets"
	case e.status == http.StatusNotFound:
		return text + ": check that the URL is that of its API"
	case e.status/100 == 3:
		return text + ": the token follows no redirect, so give the URL of the API itself"
	default:
		return text
	}
}

func isGone(err error) bool {
	answer, ok := errors.AsType[*statusError](err)
	return ok && answer.status == http.StatusNotFound
}

// get reads the JSON at a path into value.
func (s *Source) get(ctx context.Context, path string, value any) error {
	pauses := backoff.ExponentialBackOff{InitialInterval: 200 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 10 * time.Second}
	for failingFor, pause := time.Duration(0), time.Duration(0); ; {
		select {
		case <-time.After(max(pause, time.Until(time.Unix(0, s.quietUntil.Load())))):
		case <-ctx.Done():
			return ctx.Err()
		}
		asked := time.Now()
		body, wait, err := s.try(ctx, path)
		answer, _ := errors.AsType[*statusError](err)
		switch pause = pauses.NextBackOff(); {
		case err == nil:
			if json.Unmarshal(body, value, jsontext.AllowInvalidUTF8(true)) != nil { // its error would quote the reply
				return fmt.Errorf("the answer to GET %s is not one of Svix's: check that the URL is that of its API", path)
			}
			return nil
		case answer != nil && answer.status == http.StatusTooManyRequests:
			if s.Throttled != nil {
				s.throttled.Do(s.Throttled)
			}
			s.quietUntil.Store(max(s.quietUntil.Load(), time.Now().Add(min(wait, longestPause)).UnixNano()))
		case answer != nil && answer.status < http.StatusInternalServerError, !s.answered.Load(), failingFor > outagePatience:
			return err
		default:
			failingFor += time.Since(asked) + pause
		}
	}
}

// try also returns the wait that the answer asks for.
func (s *Source) try(ctx context.Context, path string) (body []byte, wait time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.base+path, nil)
	if err != nil {
		return nil, 0, err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Accept", "application/json")
	reply, err := s.web.Do(request)
	if err != nil {
		return nil, 0, fmt.Errorf("cannot reach Svix: %w", err)
	}
	defer reply.Body.Close()
	s.answered.Store(true)
	if body, err = io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes)); err != nil {
		return nil, 0, fmt.Errorf("reading Svix's answer to GET %s: %w", path, err)
	}
	if reply.StatusCode == http.StatusOK {
		return body, 0, nil
	}
	var problem struct {
		Code string `json:"code"`
	}
	_ = json.Unmarshal(body, &problem) // any other body leaves it empty
	seconds, _ := strconv.ParseUint(reply.Header.Get("Retry-After"), 10, 16)
	wait = time.Duration(seconds) * time.Second
	if at, err := http.ParseTime(reply.Header.Get("Retry-After")); err == nil {
		wait = time.Until(at)
	}
	return nil, wait, &statusError{path: path, status: reply.StatusCode, explained: problem.Code != ""}
}

// list reads all pages. A list is whole or an error, since what it lacks counts as deleted.
func list[T any](ctx context.Context, s *Source, path string, flags ...string) (all []T, err error) {
	query := url.Values{"limit": {strconv.Itoa(pageLength)}, "order": {"ascending"}}
	for _, flag := range flags {
		query.Set(flag, "true")
	}
	for seen := map[string]bool{"": true}; ; {
		var page struct {
			Data     []T    `json:"data"`
			Iterator string `json:"iterator"`
			Done     bool   `json:"done"`
		}
		if err := s.get(ctx, path+"?"+query.Encode(), &page); err != nil {
			return nil, err
		}
		if all = append(all, page.Data...); page.Done {
			return all, nil
		}
		if seen[page.Iterator] {
			return nil, fmt.Errorf("the list at %s neither ends nor goes on: check that the URL is that of Svix's API", path)
		}
		seen[page.Iterator] = true
		query.Set("iterator", page.Iterator)
	}
}
