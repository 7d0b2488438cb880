package dashboard

import (
	"strings"

	"github.com/hookline/hookline/client"
)

const (
	// rowsPerPage is the length of a page of any list.
	rowsPerPage = 25

	// The API's cursors only lead on. So the cursor in a page's address is followed by those
	// of the pages before it, the first of which is empty: "third~second~".
	trailSeparator = "~"
	// maxTrail keeps an address short enough for any proxy.
	maxTrail = 40
)

// pager holds the links to a list's other pages, where there are such.
type pager struct{ First, Previous, Next string }

// listing is one page of a list.
type listing[T any] struct {
	pager
	Rows []T
}

// cursor says where the visit's page starts.
func (v *visit) cursor() string {
	cursor, _, _ := strings.Cut(v.input("cursor"), trailSeparator)
	return cursor
}

// pagerTo takes the cursor of the next page, which is empty on the last.
func (v *visit) pagerTo(next string) (links pager) {
	trail := strings.Split(v.input("cursor"), trailSeparator)
	linkTo := func(cursors []string) string { return v.linkWith("cursor", strings.Join(cursors, trailSeparator)) }
	if trail[0] != "" {
		links.First = linkTo(nil)
	}
	if len(trail) > 1 {
		links.Previous = linkTo(trail[1:])
	}
	if next != "" {
		links.Next = linkTo(append([]string{next}, trail[:min(len(trail), maxTrail)]...))
	}
	return links
}

// list fetches the page that the visit's cursor names.
func list[T any](v *visit, items client.List[T]) (listing[T], error) {
	return listAs(v, items, func(item T) T { return item })
}

// listAs is list for rows that are made from the items.
func listAs[T, Row any](v *visit, items client.List[T], row func(T) Row) (page listing[Row], err error) {
	part, err := items.Page(v.asVisitor, client.Paging{Limit: rowsPerPage, Cursor: v.cursor()})
	if err != nil {
		return page, err
	}
	for _, item := range part.Data {
		page.Rows = append(page.Rows, row(item))
	}
	page.pager = v.pagerTo(orZero(part.NextCursor))
	return page, nil
}
