package client_test

import (
	"log"
	"testing"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

func TestMain(m *testing.M) { blackbox.Main(m) }

// testServer returns the shared server's URL and admin key, for examples.
func testServer() (url, key string) {
	server := blackbox.Shared(inExample{})
	return server.URL(), server.Env["HOOKLINE_API_KEY"]
}

// inExample stands in for the test that an example lacks.
type inExample struct{ testing.TB }

func (inExample) Helper()                           {}
func (inExample) Name() string                      { return "example" }
func (inExample) Errorf(format string, args ...any) { log.Panicf(format, args...) }
