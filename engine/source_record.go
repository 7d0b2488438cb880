package engine

import (
	"slices"
	"strings"
	"time"
)

// What a broker keeps beside a record's headers follows them under these names, so that a source finds it as it does a header.
const (
	KeyHeader       = ":key"
	TopicHeader     = ":topic"
	PartitionHeader = ":partition"
	OffsetHeader    = ":offset"
)

// Record is what a broker hands over.
type Record struct {
	// Place is the same whenever this record is delivered, and that of no other.
	Place   string
	Headers RecordHeaders
	Body    []byte
}

// RecordHeader may hold any bytes.
type RecordHeader struct{ Name, Value string }

// RecordHeaders are in their order, and may repeat a name.
type RecordHeaders []RecordHeader

// Get returns the last value under a name, in upper or lower case, or "".
func (h RecordHeaders) Get(name string) string {
	for _, header := range slices.Backward(h) {
		if name != "" && strings.EqualFold(header.Name, name) {
			return header.Value
		}
	}
	return ""
}

// HeldRecord is a record that a source has taken from its broker, and that is no message yet.
type HeldRecord struct {
	Record
	// ParkedRow has no Reason while the record only waits for its tenant's turn.
	ParkedRow
}

// ShownLabel makes any text fit to be stored and shown as a ParkedRow's tenant or type.
func ShownLabel[T ~string](text T) string {
	return strings.ToValidUTF8(strings.ReplaceAll(string(text[:min(len(text), maxLabelLength)]), "\x00", "\uFFFD"), "\uFFFD")
}

// RecordMessage returns a record's message, which keeps the body. With an error, which says why
// the record is unfit and quotes nothing of it, the message has the tenant and type that were found.
func (s *Source) RecordMessage(record *Record, maxPayload int64, now time.Time) (Message, error) {
	find := func(header, pointer string) string { return find(record.Headers, record.Body, header, pointer) }
	m := Message{
		Tenant: s.Tenant, Timestamp: now, Data: record.Body,
		OrderingKey: orderingKey(find(s.OrderingKeyHeader, s.OrderingKeyPointer)),
	}
	if s.FeedsManyTenants() {
		m.Tenant = Tenant(find(s.TenantHeader, s.TenantPointer))
	}
	if m.Type = MessageType(find(s.TypeHeader, s.TypePointer)); s.Type != "" {
		m.Type = s.completeType(string(m.Type))
	}
	if err := s.checkRecord(&m, maxPayload); err != nil {
		return m, err
	}
	if m.IdempotencyKey = s.key(find(s.IDHeader, s.IDPointer)); m.IdempotencyKey == "" {
		// An id that has a separator is hashed, so none can equal this.
		m.IdempotencyKey = s.ID.String() + sourceKeySeparator + record.Place + sourceKeySeparator
	}
	return m, nil
}

func (s *Source) checkRecord(m *Message, maxPayload int64) error {
	if int64(len(m.Data)) > maxPayload {
		return refuse("data", "%d bytes are more than the limit of %d: send less, or raise HOOKLINE_MAX_PAYLOAD", len(m.Data), maxPayload)
	}
	if err := ValidateData(m.Data); err != nil {
		return err
	}
	switch {
	case m.Tenant == "":
		return refuse("tenant", "the record has nothing at %s", s.TenantHeader+s.TenantPointer)
	case m.Tenant == SystemTenant:
		return errSystemTenant
	case m.Type == "":
		return refuse("type", "the record has nothing at %s", s.TypeHeader+s.TypePointer)
	}
	if _, err := ParseTenant(string(m.Tenant)); err != nil {
		return err
	}
	return m.Validate()
}

// FeedsManyTenants reports whether each record names its own.
func (s *SourceSettings) FeedsManyTenants() bool {
	return s.TenantHeader != "" || s.TenantPointer != ""
}
