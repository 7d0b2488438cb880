package engine

import (
	"net/textproto"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoIDCanTakeTheKeyOfAnotherRecordsPlace(t *testing.T) {
	t.Parallel()
	source := &Source{Tenant: "acme", SourceSettings: SourceSettings{Type: "a", IDHeader: "id"}}
	keyOf := func(place, id string) string {
		m, err := source.RecordMessage(&Record{Place: place, Headers: RecordHeaders{{"id", id}}, Body: []byte("1")}, 1, time.Now())
		require.NoError(t, err)
		return m.IdempotencyKey
	}
	byPlace := keyOf("7", "")
	assert.NotEqual(t, byPlace, keyOf("8", ""))
	for _, id := range []string{"7", strings.TrimPrefix(byPlace, source.ID.String()+sourceKeySeparator)} {
		assert.NotEqual(t, byPlace, keyOf("8", id))
		assert.Equal(t, keyOf("9", id), keyOf("8", id))
	}
}

func TestAWebhookCanHaveAnOrderingKey(t *testing.T) {
	t.Parallel()
	request := Inbound{Header: textproto.MIMEHeader{"X-Order": {"seven"}}, Body: []byte(`{"order": 12345678901234567890}`)}
	for want, settings := range map[string]SourceSettings{
		"seven": {OrderingKeyHeader: "x-order"}, "12345678901234567890": {OrderingKeyPointer: "/order"}, "": {OrderingKeyPointer: "/other"},
	} {
		assert.Equal(t, want, (&Source{SourceSettings: settings}).Message(request, time.Now()).OrderingKey)
	}
}
