package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

// corpusPath holds the documents that JSONTestSuite says every parser must accept, one {name, base64} a line.
const corpusPath = "../../../shared/data/json-accept.jsonl"

func TestEveryValidJSONDocumentArrivesByteForByte(t *testing.T) {
	corpus, err := os.ReadFile(corpusPath)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the JSONTestSuite corpus is not beside this checkout")
	}
	require.NoError(t, err)
	tenant, bare := setUp(t)
	enveloped := blackbox.NewReceiver(t)
	tenant.Endpoint(bare, raw)
	tenant.Endpoint(enveloped)

	type document struct {
		Name string `json:"name"`
		Text []byte `json:"base64"`
	}
	sent := map[string]document{}
	for line := range bytes.Lines(corpus) {
		var d document
		require.NoError(t, json.Unmarshal(line, &d))
		message := blackbox.Message{Type: "document", Data: string(d.Text)}
		sent[tenant.Publish(message.Type, message.Data)] = d
		sent[tenant.PublishAll(message)[0]] = d
	}
	require.NotEmpty(t, sent)
	value := func(id string) string { return strings.Trim(string(sent[id].Text), " \t\r\n") }
	for _, request := range bare.WaitRequests(len(sent)) {
		assert.Equal(t, value(request.ID), string(request.Body), sent[request.ID].Name)
	}
	for _, request := range enveloped.WaitRequests(len(sent)) {
		_, data, _ := strings.Cut(string(request.Body), `"data":`)
		assert.Equal(t, value(request.ID)+"}", data, sent[request.ID].Name)
	}
}

func TestNumbersAreNeverRewritten(t *testing.T) {
	const data = `[12345678901234567890,1e308,1.10,-0]`
	tenant, receiver := setUp(t)
	tenant.Endpoint(receiver)
	id := tenant.Publish("numbers", data)
	require.Equal(t, data, receiver.WaitRequests(1)[0].Get("data").Raw)
	require.Equal(t, data, tenant.Get("/messages/"+id).Get("data").Raw)

	listed := tenant.List("/messages")
	require.Len(t, listed, 1)
	if shown := listed[0].Get("data"); shown.Exists() { // The contract lets a list leave it out.
		require.Equal(t, data, shown.Raw)
	}
}

func TestAwkwardMessagesHarmNoNeighbour(t *testing.T) {
	const count, refused = 100, 70
	tenant, receiver := setUp(t)
	tenant.Endpoint(receiver, raw)
	messages := blackbox.Numbered("order.paid", count)
	messages[30].Data, messages[50].Data = `"\u0000"`, `"\ud800"`
	messages[refused].OrderingKey, messages[refused+1].IdempotencyKey = "a\x00b", "a\x00b"

	replies, failures := make([]*blackbox.Reply, count), make([]error, count)
	var producers sync.WaitGroup
	for i, message := range messages {
		producers.Go(func() { replies[i], failures[i] = tenant.Try(http.MethodPost, "/messages", message.JSON()) })
	}
	producers.Wait()
	require.NoError(t, errors.Join(failures...))

	sent := map[string]string{}
	for i, reply := range replies {
		if i == refused || i == refused+1 {
			require.Contains(t, reply.Expect(http.StatusUnprocessableEntity).Str("detail"), "_key")
		} else {
			sent[reply.Expect(http.StatusAccepted).Str("id")] = messages[i].Data
		}
	}
	for _, request := range receiver.WaitRequests(len(sent)) {
		require.Equal(t, sent[request.ID], string(request.Body))
	}
	tenant.Post("/endpoints", J{"url": receiver.URL, "name": "a\x00b"}).Expect(http.StatusUnprocessableEntity)
}

func TestAByteOrderMarkIsDroppedAndInvalidUTF8Refused(t *testing.T) {
	tenant, receiver := setUp(t)
	tenant.Endpoint(receiver, raw)
	refusal := tenant.Post("/messages", "{\"type\":\"note\",\"data\":\"\xff\"}").Expect(http.StatusBadRequest)
	require.Contains(t, refusal.Str("detail"), "UTF-8")
	tenant.Post("/messages", "\ufeff"+`{"type":"note","data":"é"}`).Expect(http.StatusAccepted)
	require.Equal(t, `"é"`, string(receiver.WaitRequests(1)[0].Body))
}

func TestDataAtTheLimitArrivesAndOneByteMoreIsRefused(t *testing.T) {
	t.Parallel()
	checkPayloadLimit(t, blackbox.Shared(t).Tenant(t), 1<<20)
}

func checkPayloadLimit(t *testing.T, tenant blackbox.Tenant, limit int) {
	t.Helper()
	receiver := blackbox.NewReceiver(t)
	tenant.Endpoint(receiver, raw)
	data := func(size int) string { return `"` + strings.Repeat("x", size-2) + `"` }
	withLength := func(body string) io.Reader { return strings.NewReader(body) }
	chunked := func(body string) io.Reader { return io.MultiReader(strings.NewReader(body)) }

	for _, framed := range []func(string) io.Reader{withLength, chunked} {
		tenant.Post("/messages", framed(fmt.Sprintf(`{"type":"big","data":%s}`, data(limit+1)))).Expect(http.StatusRequestEntityTooLarge)
		tenant.Post("/messages", framed(fmt.Sprintf(`{"type":"big","data":%s}`, data(limit)))).Expect(http.StatusAccepted)
	}
	for _, request := range receiver.WaitRequests(2) {
		require.Zero(t, strings.Compare(data(limit), string(request.Body)), "%d bytes arrived", len(request.Body))
	}
	require.Len(t, storedIDs(tenant), 2)
}
