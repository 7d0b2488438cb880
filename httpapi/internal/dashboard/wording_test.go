package dashboard

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCustomersAreSparedTheProductsNameAndTheOperatorsWords(t *testing.T) {
	for said, want := range map[string]string{
		"Hookline":             "Sender",
		"Hookline's own delay": "The sender's own delay",
		"Host is a protocol header, which Hookline controls: remove it.":                                         "Host is a protocol header, which the sender controls: remove it.",
		"It is private: use a public host, or have the operator add its network to HOOKLINE_ALLOW_NETWORKS.":     "It is private: use a public host.",
		"Another endpoint of this tenant has it: find that one with GET /endpoints?external_id=, or choose one.": "Another endpoint of this account has it: choose one.",
		"There is no such field: remove it, or see /openapi.json for its spelling.":                              "There is no such field: remove it.",
		"See /openapi.json for what it takes.":                                                                   "That is not possible here.",
		`"https://example.com/v1/Hookline" is too long: shorten it`:                                              `"https://example.com/v1/Hookline" is too long: shorten it`,
	} {
		assert.Equal(t, want, forCustomers(said))
	}
}
