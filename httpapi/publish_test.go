package httpapi

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/internal/convert"
)

const plainMessage = `{"type":"a","data":1}`

func TestDataIsFetchedAndListedByteForByte(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	values := []string{
		`{"z":1,  "a":"<b>&","z":2}`, `[12345678901234567890, 1e308, 1.10, -0, 1e999]`, `"\u0000"`, `"\ud800"`, `{"\udc00":"é\/\u00e9"}`,
		"[\r\n\t1 ]", `null`, `""`, strings.Repeat("[", engine.MaxDataDepth) + strings.Repeat("]", engine.MaxDataDepth), `"` + strings.Repeat(`[\"`, 2*engine.MaxDataDepth) + `"`,
	}
	receipts := make([]api.Receipt, 10*len(values))
	var publishers sync.WaitGroup
	for i := range receipts {
		publishers.Go(func() {
			f.post(acme+"/messages", `{"type":"a","data":1,"ordering_key":"\u0000"}`).invalid("ordering_key")
			receipts[i] = f.publish(`{"data": ` + values[i%len(values)] + ` ,"type":"a"}`)
		})
	}
	publishers.Wait()

	listed := list[api.Message](f, acme+"/messages?limit=250")
	require.Len(t, listed, len(receipts))
	for i, receipt := range receipts {
		at := slices.IndexFunc(listed, func(m api.Message) bool { return m.ID == receipt.ID })
		assert.Equal(t, values[i%len(values)], string(listed[at].Data))
		assert.Equal(t, values[i%len(values)], string(f.message(receipt).Data))
	}
}

func TestMessageKeepsItsFields(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, timestamp := range []string{"2026-01-31T10:00:00.5+01:00", "2026-01-31 09:00:00.500000z", "2026-01-31T08:00:00.5-0100"} {
		receipt := f.publish("\uFEFF" + `{"t\u0079pe":"invoice\u002epaid","data":{},"timestamp":"` + timestamp + `","ordering_key":"é\"","idempotency_key":null}` + "\r\n")
		want := time.Date(2026, 1, 31, 9, 0, 0, 5e8, time.UTC)
		assert.Equal(t, api.Receipt{ID: receipt.ID, Type: "invoice.paid", Timestamp: want}, receipt)
		m := f.message(receipt)
		assert.Equal(t, api.Message{
			ID: receipt.ID, Type: "invoice.paid", Timestamp: want, AcceptedAt: m.AcceptedAt,
			OrderingKey: new(`é"`), Channels: []api.Channel{}, Data: []byte("{}"), Deliveries: []api.Delivery{},
		}, m)
		assert.WithinDuration(t, time.Now(), m.AcceptedAt, timeLimit)
	}
}

func TestBadMessagesAreRefusedAndNothingIsStored(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for body, field := range map[string]string{
		`[]`: "body", `null`: "body", `{"data":1}`: "type", `{"type":"a"}`: "data", `{"type":1,"data":1}`: "type",
		`{"type":"a..b","data":1}`: "type", `{"type":"a\u0000","data":1}`: "type", `{"type":"a","data":1,"data":2}`: "data",
		`{"type":"a","data":1,"timestamp":1700000000}`:                             "timestamp",
		`{"type":"a","data":1,"timestamp":"2026-01-31T09:00:00"}`:                  "timestamp",
		`{"type":"a","data":1,"idempotency_key":"\ud800"}`:                         "idempotency_key",
		`{"type":"a","data":1,"ordering_key":"` + strings.Repeat("k", 256) + `"}`:  "ordering_key",
		`{"type":"a","data":1,"idempotency_key":"two\nlines","ordering_key":null}`: "idempotency_key",
	} {
		f.post(acme+"/messages", body).invalid(field)
	}
	for _, body := range []string{``, ` `, `{`, `type=a`, `{"type":"a","data":1,}`, `{"type":"a","data":1]`, plainMessage + plainMessage, `{"typo":1,"data":NaN}`} {
		f.post(acme+"/messages", body).refused(http.StatusBadRequest, api.CodeInvalidJSON, "")
	}
	assert.Contains(t, f.post(acme+"/messages", "{\n  \"é\": x}").body, "line 2, column 8")
	for body, cause := range map[string]string{
		"{\"type\":\"a\",\"data\":\"\xff\"}": "UTF-8", "{\x00}\x00": "UTF-16", "\x00{\x00}": "UTF-16",
	} {
		assert.Contains(t, f.post(acme+"/messages", body).refused(http.StatusBadRequest, api.CodeInvalidEncoding, "").Detail, cause)
	}
	deep := strings.Repeat("[", engine.MaxDataDepth+1) + strings.Repeat("]", engine.MaxDataDepth+1)
	f.post(acme+"/messages", `{"type":"a","data":`+deep+`}`).refused(http.StatusUnprocessableEntity, api.CodeTooDeep, "data")
	f.post(acme+"/messages", `{"type":"a","data":`+strings.Repeat("[", 500_000)).refused(http.StatusUnprocessableEntity, api.CodeTooDeep, "body")
	f.post(acme+"/messages", `{"type":"a","payload":1}`).refused(http.StatusUnprocessableEntity, api.CodeUnknownField, "payload")
	f.post("/v1/tenants/ac%20me/messages", plainMessage).invalid("tenant")
	f.post("/v1/tenants/a%00b/messages", plainMessage).invalid("tenant")

	assert.Empty(t, list[api.TenantSummary](f, "/v1/tenants"))
}

func TestDataAtTheLimitIsKeptAndOneByteMoreIsRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	sized := func(bytes int) string { return `{"type":"a","data":"` + strings.Repeat("x", bytes-2) + `"}` }
	for _, reader := range []func(string) io.Reader{
		func(body string) io.Reader { return strings.NewReader(body) },
		func(body string) io.Reader { return io.MultiReader(strings.NewReader(body)) }, // of unknown length, so chunked
	} {
		receipt := decode[api.Receipt](f.send(http.MethodPost, acme+"/messages", reader(sized(defaultMaxPayload))), http.StatusAccepted)
		assert.Len(t, f.message(receipt).Data, defaultMaxPayload)
		f.send(http.MethodPost, acme+"/messages", reader(sized(defaultMaxPayload+1))).
			refused(http.StatusRequestEntityTooLarge, api.CodeTooLarge, "data")
		f.send(http.MethodPost, acme+"/messages/batch", reader(batchOf(plainMessage, sized(defaultMaxPayload+1)))).
			refused(http.StatusRequestEntityTooLarge, api.CodeTooLarge, "messages[1].data")
	}
	assert.Len(t, list[api.Message](f, acme+"/messages"), 2)
}

func TestOneIdempotencyKeyMakesOneMessage(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const keyed = `{"type":"a","data":1,"idempotency_key":"k"}`
	receipts := make([]api.Receipt, 50)
	var publishers sync.WaitGroup
	for i := range receipts {
		publishers.Go(func() { receipts[i] = f.publish(keyed) })
	}
	publishers.Wait()
	first := receipts[0]
	for _, receipt := range receipts {
		assert.Equal(t, api.Receipt{ID: first.ID, Type: "a", Timestamp: first.Timestamp, Duplicate: receipt.Duplicate}, receipt)
	}
	assert.Len(t, slices.DeleteFunc(receipts, func(r api.Receipt) bool { return r.Duplicate }), 1)

	byHeader := decode[api.Receipt](f.call(http.MethodPost, acme+"/messages", plainMessage, keyHeader, "k"), http.StatusAccepted)
	assert.Equal(t, first.ID, byHeader.ID)
	f.call(http.MethodPost, acme+"/messages", keyed, keyHeader, "k").is(http.StatusAccepted)
	f.call(http.MethodPost, acme+"/messages", keyed, keyHeader, "other").invalid("idempotency_key")
	f.call(http.MethodPost, acme+"/messages", plainMessage, keyHeader, "\xff").invalid(keyHeader)
	for _, changed := range []string{`"type":"b","data":1`, `"type":"a","data":1.0`, `"type":"a","data":1,"ordering_key":"o"`} {
		f.post(acme+"/messages", `{"idempotency_key":"k",`+changed+`}`).refused(http.StatusConflict, api.CodeIdempotencyConflict, "idempotency_key")
	}
	assert.Len(t, list[api.Message](f, acme+"/messages"), 1)

	elsewhere := decode[api.Receipt](f.post("/v1/tenants/other/messages", keyed), http.StatusAccepted)
	assert.False(t, elsewhere.Duplicate)
	assert.NotEqual(t, first.ID, elsewhere.ID)
}

func TestEachMessageOfABatchGetsItsOwnAnswer(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	keyed := func(key string, data int) string {
		return fmt.Sprintf(`{"type":"a","data":%d,"idempotency_key":%q}`, data, key)
	}
	stored := f.publish(keyed("stored", 0))
	receipts := decode[api.BatchReceipt](f.post(acme+"/messages/batch",
		batchOf(keyed("fresh", 1), keyed("stored", 0), keyed("twice", 2), `{"type":"b","data":3}`, keyed("twice", 2))), http.StatusAccepted).Data

	assert.Equal(t, []bool{false, true, false, false, true}, convert.Each(receipts, func(r api.Receipt) bool { return r.Duplicate }))
	assert.Equal(t, stored.ID, receipts[1].ID)
	assert.Equal(t, receipts[2].ID, receipts[4].ID)
	assert.EqualValues(t, "b", receipts[3].Type)

	f.post(acme+"/messages/batch", batchOf(plainMessage, keyed("stored", 9))).
		refused(http.StatusConflict, api.CodeIdempotencyConflict, "messages[1].idempotency_key")
	for body, field := range map[string]string{
		batchOf(plainMessage, `{"type":"a b","data":1}`): "messages[1].type", batchOf(plainMessage, `{"type":"a"}`): "messages[1].data",
		batchOf(plainMessage, `7`): "messages[1]", batchOf(): "messages", `{}`: "messages", `{"messages":{}}`: "messages", `[` + plainMessage + `]`: "body",
		batchOf(slices.Repeat([]string{plainMessage}, api.MaxBatchMessages+1)...): "messages",
	} {
		f.post(acme+"/messages/batch", body).invalid(field)
	}
	f.post(acme+"/messages/batch", `{"messages":[`+plainMessage).refused(http.StatusBadRequest, api.CodeInvalidJSON, "")
	f.call(http.MethodPost, acme+"/messages/batch", batchOf(plainMessage), keyHeader, "k").invalid(keyHeader)
	assert.Equal(t, []string{"0", "1", "2", "3"}, dataOf(list[api.Message](f, acme+"/messages?order=asc")))

	full := f.post(acme+"/messages/batch", batchOf(slices.Repeat([]string{plainMessage}, api.MaxBatchMessages)...))
	assert.Len(t, decode[api.BatchReceipt](full, http.StatusAccepted).Data, api.MaxBatchMessages)
}

func dataOf(messages []api.Message) []string {
	return convert.Each(messages, func(m api.Message) string { return string(m.Data) })
}

func TestPublishContinuesTheProducersTrace(t *testing.T) {
	t.Parallel()
	const producerTrace, producerSpan = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	const traceparent = "00-" + producerTrace + "-" + producerSpan + "-01"
	stored := func(f *fixture, header string) string {
		receipt := decode[api.Receipt](f.call(http.MethodPost, acme+"/messages", plainMessage, "traceparent", header), http.StatusAccepted)
		var id engine.MessageID
		require.NoError(t, id.UnmarshalText([]byte(receipt.ID)))
		m, err := f.setup.Store.Query.Message(t.Context(), "acme", id)
		require.NoError(t, err)
		assert.Equal(t, convert.OrNil(traceID(m.Traceparent)), f.message(receipt).TraceID)
		return m.Traceparent
	}
	untraced := newFixture(t)
	assert.Equal(t, traceparent, stored(untraced, traceparent))
	assert.Empty(t, stored(untraced, "00-junk"))

	spans := tracetest.NewSpanRecorder()
	traced := untraced.peer(func(o *setup) { o.TracerProvider = sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)) })
	continued := stored(traced, traceparent)
	require.Len(t, spans.Ended(), 1)
	span := spans.Ended()[0]
	assert.Equal(t, "publish", span.Name())
	assert.Equal(t, trace.SpanKindProducer, span.SpanKind())
	assert.Equal(t, producerSpan, span.Parent().SpanID().String())
	assert.Equal(t, "00-"+producerTrace+"-"+span.SpanContext().SpanID().String()+"-01", continued)
	assert.Equal(t, producerTrace, traceID(continued))
}

func TestAByteOrderMarkSaysWhatTheEncodingIs(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const data = `{"z":1,  "a":"é語😀","z":2}`
	for name, encoder := range map[string]transform.Transformer{
		"UTF-8":    unicode.UTF8BOM.NewEncoder(),
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder(),
		"UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder(),
	} {
		body, _, err := transform.String(encoder, `{"type":"a","data":`+data+`}`)
		require.NoError(t, err)
		assert.Equal(t, data, string(f.message(f.publish(body)).Data), name) //nolint:testifylint // the bytes count
	}
	f.post(acme+"/messages", "\uFEFF{\"type\":\"a\",\"data\":\"\xff\"}").refused(http.StatusBadRequest, api.CodeInvalidEncoding, "")
	compressed := f.call(http.MethodPost, acme+"/messages", "\x1f\x8b\x08\x00", "Content-Encoding", "gzip")
	assert.Contains(t, compressed.refused(http.StatusBadRequest, api.CodeInvalidEncoding, "").Detail, "Content-Encoding")
}
