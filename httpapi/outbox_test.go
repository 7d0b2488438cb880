package httpapi

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/adapters/outbox"
	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/eventstore"
	"github.com/hookline/hookline/internal/convert"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// parkedOutbox has one row for each of the tenants parked1, parked2 and so on. The first is doubtful. Nothing drains it.
func parkedOutbox(t *testing.T, store *eventstore.Store, rows int) outbox.Bound {
	t.Helper()
	app, err := pgx.Connect(t.Context(), pgtest.NewDatabase(t))
	require.NoError(t, err)
	defer app.Close(t.Context())
	schema, err := outbox.SchemaSQL(nil, nil)
	require.NoError(t, err)
	_, err = app.Exec(t.Context(), schema+fmt.Sprintf(`INSERT INTO hookline_outbox.messages (tenant, parked_reason)
		SELECT 'parked' || n, CASE n WHEN 1 THEN 'an outdated trigger wrote it' ELSE 'unfit' END FROM generate_series(1, %d) AS n`, rows))
	require.NoError(t, err)
	box, err := outbox.Open(t.Context(), app.Config())
	require.NoError(t, err)
	t.Cleanup(box.Close)
	return box.For(store.Nodes.Installation())
}

func TestParkedRowsAreListedRetriedAndDiscarded(t *testing.T) {
	t.Parallel()
	plain := newFixture(t)
	plain.get(parkedPath).refused(http.StatusNotFound, api.CodeNoOutbox, "")
	box := parkedOutbox(t, plain.setup.Store, 6)
	f := plain.peer(func(o *setup) { o.Outbox = box })
	numbers := func(query string) []int64 {
		return convert.Each(list[api.ParkedRow](f, parkedPath+query), func(row api.ParkedRow) int64 { return row.Number })
	}
	change := func(verb, body string) api.ParkedResult {
		return decode[api.ParkedResult](f.post(parkedPath+verb, body), http.StatusOK)
	}

	first := decode[api.List[api.ParkedRow]](f.get(parkedPath+"?limit=4"), http.StatusOK)
	require.Equal(t, []int64{2, 1}, numbers("?cursor="+*first.NextCursor))
	require.Equal(t, []int64{1, 2}, numbers("?order=asc&limit=2"))
	require.Equal(t, []int64{3}, numbers("?tenant=parked3"))
	f.get(parkedPath + "?tenant=%00").invalid("tenant")

	for _, body := range []string{`{}`, `{"numbers":[]}`, `{"tenant":""}`, `{"all":true,"numbers":[2]}`, `{"numbers":[2,7]}`} {
		f.post(parkedPath+"/discard", body).invalid("numbers")
	}
	require.Equal(t, api.ParkedResult{Rows: 2}, change("/discard", `{"numbers":[2,3]}`))
	require.Equal(t, api.ParkedResult{Rows: 1}, change("/retry", `{"tenant":"parked4"}`))
	require.Equal(t, api.ParkedResult{Rows: 2, Doubtful: 1}, change("/retry", `{"all":true}`))
	require.Equal(t, api.ParkedResult{Rows: 1}, change("/retry", `{"numbers":[1],"as_is":true}`))
	require.Zero(t, change("/discard", `{"all":true}`), "rows that wait are not parked")
	require.Equal(t, []map[string]string{{"rows": "2"}, {"rows": "1", "tenant": "parked4"}, {"rows": "2"}, {"rows": "1", "as_is": "true"}},
		convert.Each(list[api.AuditEntry](f, "/v1/audit?order=asc&action=outbox.*"), func(e api.AuditEntry) map[string]string { return e.Details }))

	require.NoError(t, box.Adopt(t.Context(), newFixture(t).setup.Store.Nodes.Installation()))
	f.post(parkedPath+"/discard", `{"all":true}`).refused(http.StatusServiceUnavailable, api.CodeNoOutbox, "")
}
