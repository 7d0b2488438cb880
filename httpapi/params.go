package httpapi

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"net/http"
	"regexp"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/httpapi/internal/param"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/input"
)

// pathID reads an id from the path. One that is malformed names nothing, so it is not found.
func pathID[K engine.Prefixer](text string, id *engine.ID[K]) error {
	if err := id.UnmarshalText([]byte(text)); err != nil {
		return newProblem(http.StatusNotFound, api.CodeNotFound, "the path has something that is %s", err)
	}
	return nil
}

func endpointID(path param.Item) (id engine.EndpointID, err error) {
	err = pathID(path.ID, &id)
	return id, err
}

func messageID(path param.Item) (id engine.MessageID, err error) {
	err = pathID(path.ID, &id)
	return id, err
}

var errBadCursor = input.Invalid("cursor", "pass a page's next_cursor unchanged, or leave it out to start again")

func parsePaging(query param.Paging) (engine.Paging, error) {
	paging := engine.Paging{Limit: query.Limit, Ascending: query.Order == "asc"}
	if query.Cursor == "" {
		return paging, nil
	}
	packed, _ := base64.RawURLEncoding.DecodeString(query.Cursor)
	_, err := binary.Decode(append(packed, noEndpoint[:]...), binary.BigEndian, &paging.After)
	if err != nil || formatCursor(paging.After) != query.Cursor || paging.After.Major < 0 {
		return paging, errBadCursor
	}
	return paging, nil
}

// noEndpoint is left out of a cursor.
var noEndpoint engine.EndpointID

func formatCursor(cursor engine.Cursor) string {
	packed, _ := binary.Append(nil, binary.BigEndian, cursor) // its size is fixed
	return base64.RawURLEncoding.EncodeToString(bytes.TrimSuffix(packed, noEndpoint[:]))
}

// page shows a part of a list.
func page[S, T any](paging engine.Paging, list *engine.List[S], show func(S) T) *reply[api.List[T]] {
	shown := api.List[T]{Data: convert.Each(list.Items, show)}
	if list.More {
		shown.NextCursor = new(formatCursor(list.Last))
	}
	if paging.Ascending {
		shown.FollowCursor = formatCursor(list.Last)
	}
	return replyWith(shown)
}

func parsePeriod(query param.Period) (period engine.Period, err error) {
	if period.Since, err = queryTime("since", query.Since); err != nil {
		return period, err
	}
	period.Until, err = queryTime("until", query.Until)
	return period, err
}

// zoneAfterSpace finds the "+" of a zone, which arrives as a space unless it was escaped.
var zoneAfterSpace = regexp.MustCompile(`(:[\d.,]+) (\d[\d:]+)$`)

// queryTime returns zero for an absent parameter.
func queryTime(name, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	return input.Time(name, zoneAfterSpace.ReplaceAllString(text, "$1+$2"))
}
