package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/hookline/hookline/api"
)

// Paging says where a list is read from, and how. Its zero value starts at the newest item.
type Paging struct {
	// Limit is the length of a page, up to 250. By default 50.
	Limit int
	// Cursor is the NextCursor or FollowCursor of an earlier page.
	Cursor      string
	OldestFirst bool
}

// List is a list that has not been read yet. It can be read any number of times.
type List[T any] struct {
	client  *Client
	request func() *request
}

func newList[T any](c *Client, filter params, pattern string, parts ...any) List[T] {
	return List[T]{c, func() *request { return newRequest(http.MethodGet, pattern, parts...).withQuery(filter.query()) }}
}

// Page reads one page.
func (l List[T]) Page(ctx context.Context, paging Paging, options ...CallOption) (*api.List[T], error) {
	r := l.request()
	if paging.Limit != 0 {
		r.query.Set("limit", strconv.Itoa(paging.Limit))
	}
	if paging.Cursor != "" {
		r.query.Set("cursor", paging.Cursor)
	}
	if paging.OldestFirst {
		r.query.Set("order", "asc")
	}
	return call[api.List[T]](ctx, l.client, r, options)
}

// Pages reads page after page, as the loop asks for them. An error is the last thing that it yields.
func (l List[T]) Pages(ctx context.Context, paging Paging, options ...CallOption) iter.Seq2[*api.List[T], error] {
	return func(yield func(*api.List[T], error) bool) {
		for next := paging; ; {
			page, err := l.Page(ctx, next, options...)
			if !yield(page, err) || err != nil || page.NextCursor == nil {
				return
			}
			next.Cursor = *page.NextCursor
		}
	}
}

// All is Pages, item by item.
func (l List[T]) All(ctx context.Context, paging Paging) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		for page, err := range l.Pages(ctx, paging) {
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range page.Data {
				if !yield(&page.Data[i], nil) {
					return
				}
			}
		}
	}
}

// params are those of a query. Empty ones are left out.
type params map[string]string

func (p params) query() url.Values {
	query := url.Values{}
	for name, value := range p {
		if value != "" {
			query.Set(name, value)
		}
	}
	return query
}

func timeParam(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(time.RFC3339Nano)
}
