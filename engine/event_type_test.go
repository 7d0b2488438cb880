package engine

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheNearestOfAPatternMatchesSomething(t *testing.T) {
	names := []MessageType{"customer.created", "customer.subscription.deleted", "invoice.paid", "invoice.payment_failed", "ping"}
	for pattern, want := range map[TypePattern]TypePattern{
		"invoice.piad":            "invoice.paid",
		"Invoice.Paid":            "invoice.paid",
		"invoice_paid":            "invoice.paid",
		"invoice.payment-failed":  "invoice.payment_failed",
		"invoices.*":              "invoice.*",
		"*.create":                "*.created",
		"customer.subscribtion.*": "customer.subscription.*",
		"ping.*":                  "ping",
	} {
		assert.False(t, pattern.MatchesAny(names), pattern)
		assert.Equal(t, want, pattern.Nearest(names), pattern)
	}
	assert.True(t, TypePattern(strings.Repeat("x", maxTypeLength)).Nearest(names).MatchesAny(names))
}
