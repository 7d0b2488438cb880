package httpapi

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
)

func (f *fixture) export(path string) (attempts []api.ExportedAttempt) {
	f.t.Helper()
	for line := range strings.Lines(f.get(path).is(http.StatusOK).body) {
		var attempt api.ExportedAttempt
		require.NoError(f.t, json.Unmarshal([]byte(line), &attempt), line)
		attempts = append(attempts, attempt)
	}
	return attempts
}

func (f *fixture) awaitNonePending(endpoint string) {
	f.t.Helper()
	f.await("the deliveries to end", func() bool { return len(list[api.Delivery](f, endpoint+"/deliveries?status=pending")) == 0 })
}

func TestAnExportHasEachAttemptWithItsDataAndAnswer(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var requests atomic.Int32
	_, endpoint := f.createEndpoint(newReceiver(t, func(w http.ResponseWriter, r *http.Request, _ []byte) {
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
		_, _ = io.WriteString(w, "=1+1,\r\n\"é\" "+r.Header.Get("X-Key"))
	}), `,"headers":{"X-Key":"a-secret-value"},"retry":{"schedule":["10ms"]},"filter":"message.data.z > 0"`)
	assert.Empty(t, f.export(endpoint+"/export"))
	first := f.publish("{\"type\":\"-a\",\"data\":{\"z\":1.10,\r\n \"a\":\"<\\n\"}}")
	f.awaitNonePending(endpoint)
	between := url.QueryEscape(time.Now().Format(time.RFC3339Nano))
	second := f.publish(`{"type":"b","data":{"z":2}}`)
	f.publish(`{"type":"unsent","data":{"z":"no number"}}`)
	f.awaitNonePending(endpoint)
	require.Len(t, list[api.Delivery](f, endpoint+"/deliveries?status=failed"), 1)
	f.delete(acme + "/messages/" + second.ID.String() + "/payload").is(http.StatusNoContent)

	all, delivery := f.export(endpoint+"/export"), f.message(first).Deliveries[0]
	require.Len(t, all, 3)
	for i, result := range []api.DeliveryStatus{api.DeliveryPending, api.DeliverySucceeded} {
		assert.Equal(t, api.ExportedAttempt{
			ID: all[i].ID, DeliveryID: delivery.ID, MessageID: first.ID, Type: "-a", Attempt: delivery.Attempts[i], Result: result,
			Data: json.RawMessage(`{"z":1.10,   "a":"<\n"}`),
		}, all[i])
	}
	assert.Equal(t, []any{second.ID, true, "null", ""}, []any{all[2].MessageID, all[2].Erased, string(all[2].Data), all[2].ResponseBody})
	assert.Equal(t, all[:2], f.export(endpoint+"/export?until="+between))
	assert.Equal(t, all[2:], f.export(endpoint+"/export?since="+between))

	text, marked := strings.CutPrefix(f.get(endpoint+"/export?format=csv").is(http.StatusOK).body, "\uFEFF")
	assert.True(t, marked)
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 4)
	var fields map[string]json.RawMessage
	require.NoError(t, json.NewDecoder(strings.NewReader(f.get(endpoint+"/export").body)).Decode(&fields))
	for name := range fields {
		assert.Contains(t, rows[0], name)
	}
	for name, want := range map[string]string{
		"message_id": first.ID.String(), "type": "'-a", "status_code": "502", "result": "pending",
		"response_body": "'=1+1,\n\"é\" ********", "data": "{\"z\":1.10,\n \"a\":\"<\\n\"}", // the reader drops each \r
	} {
		assert.Equal(t, want, rows[1][slices.Index(rows[0], name)], name)
	}

	f.get(endpoint + "/export?format=xlsx").invalid("format")
	f.get(endpoint + "/export?until=2020-01-01T00:00:00Z&since=" + between).invalid("until")
	f.get(strings.Replace(endpoint, "acme", "other", 1) + "/export").notFound()
	f.delete(endpoint).is(http.StatusNoContent)
	assert.Len(t, f.export(endpoint+"/export"), 3)
}

func TestTextStaysTextInASpreadsheet(t *testing.T) {
	t.Parallel()
	for _, cell := range []string{"=A1", "+1", "-1", "@a", " =A1", "\u00a0=A1", "\x00=A1", "\ta", "\ra", "＝A1", "'a", "007", "1e5", "1-2", "3/4", "9:30 pm", "$5", ".5", "TRUE"} {
		assert.Equal(t, "'"+cell, asText(cell))
	}
	for _, cell := range []string{"", "ok", "200 OK", "a=1", `{"a":-1}`, `"=A1"`, "[1]", "true enough"} {
		assert.Equal(t, cell, asText(cell))
	}
}

// pausingWriter calls pause once, when its first bytes have arrived.
type pausingWriter struct {
	text    bytes.Buffer
	largest int
	pause   func()
}

func (w *pausingWriter) Write(text []byte) (int, error) {
	if w.largest == 0 {
		w.pause()
	}
	w.largest = max(w.largest, len(text))
	return w.text.Write(text)
}

func TestAnExportComesInPartsAndOneThatBreaksDoesNotLookWhole(t *testing.T) {
	t.Parallel()
	const messages, size = 6, 600 << 10
	f := newFixture(t, withDashboard)
	e, endpoint := f.createEndpoint(newReceiver(t, func(http.ResponseWriter, *http.Request, []byte) {}), "")
	for n := range messages {
		f.publish(`{"type":"n` + strconv.Itoa(n) + `","data":"` + strings.Repeat("x", size) + `"}`)
	}
	f.awaitNonePending(endpoint)
	conn := f.connect()
	export := func(key string, pause func()) (*pausingWriter, error) {
		inProcess, err := client.New(client.Options{Handler: f.server, APIKey: key})
		require.NoError(t, err)
		w := &pausingWriter{pause: pause}
		return w, inProcess.ExportAttempts(t.Context(), "acme", e.ID, client.ExportRequest{}, w)
	}

	whole, err := export(adminKey, func() {
		f.await("a moment in which the paused export holds nothing of the database", func() bool {
			var busy int
			require.NoError(t, conn.QueryRow(t.Context(), `SELECT count(*) FROM pg_stat_activity
				WHERE datname = current_database() AND pid <> pg_backend_pid() AND xact_start IS NOT NULL`).Scan(&busy))
			return busy == 0
		})
		f.publish(`{"type":"later","data":1}`)
		f.awaitNonePending(endpoint)
	})
	require.NoError(t, err)
	assert.Equal(t, messages, strings.Count(whole.text.String(), "\n"))
	assert.Less(t, whole.largest, 3*size)

	token := f.createToken(acme, `{"scope":"read"}`)
	revoked, err := export(token.Token, func() { f.delete(acme + "/tokens/" + token.ID.String()).is(http.StatusNoContent) })
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.True(t, strings.HasSuffix(revoked.text.String(), "}\n"+brokenOff))

	_, err = export(adminKey, func() {
		_, err := conn.Exec(t.Context(), `UPDATE hookline.events SET occurred_at = occurred_at + interval '1 microsecond' WHERE kind = 'attempt.finished'`)
		require.NoError(t, err)
	})
	require.ErrorIs(t, err, io.ErrUnexpectedEOF, "other events have the positions, as after a failover")

	_, err = conn.Exec(t.Context(), `UPDATE hookline.events SET started_at = NULL WHERE position = (SELECT max(position) FROM hookline.events WHERE kind = 'attempt.finished')`)
	require.NoError(t, err)
	for _, path := range []string{endpoint, "/ui" + strings.TrimPrefix(endpoint, "/v1")} {
		request, err := http.NewRequest(http.MethodGet, f.url+path+"/export?format=csv", nil)
		require.NoError(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + adminKey}, "Cookie": {"hookline_session=" + f.signIn(adminKey)}}
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		text, err := io.ReadAll(response.Body)
		response.Body.Close()
		require.ErrorIs(t, err, io.ErrUnexpectedEOF, "the last attempt cannot be read")
		assert.Equal(t, `attachment; filename="`+e.ID.String()+`.csv"`, response.Header.Get("Content-Disposition"))
		_, err = csv.NewReader(bytes.NewReader(text)).ReadAll()
		require.ErrorIs(t, err, csv.ErrQuote, path)
	}
}
