package service

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoCredentialsAreSharedThroughTheDefaults(t *testing.T) {
	for _, text := range []string{`{"oauth2":{"token_url":"https://example.com","client_id":"a","client_secret":"b"}}`, `{"tls":{}}`} {
		_, err := ParseEndpointDefaults([]byte(text))
		assert.ErrorContains(t, err, "each endpoint has its own")
	}
}
