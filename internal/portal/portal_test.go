package portal

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hookline/hookline/internal/testkit/property"
)

func TestOriginsMatchAsBrowsersSendThem(t *testing.T) {
	s, err := Read(Options{Origins: "https://App.example.com/, https://admin.example.com:443\nhttp://localhost:3000,https://*.example.org,"})
	require.NoError(t, err)
	for origin, listed := range map[string]bool{
		"https://app.example.com": true, "https://admin.example.com": true, "http://localhost:3000": true, "https://a.b.example.org": true,
		"http://app.example.com": false, "https://app.example.com:8443": false, "https://app.example.com.example.net": false, "http://localhost": false,
		"https://example.org": false, "https://notexample.org": false, "http://a.example.org": false, "null": false, "": false,
	} {
		assert.Equal(t, listed, s.Origins.Has(origin), origin)
	}
	for _, wrong := range []string{"*", "https://*", "app.example.com", "https://example.com/app", "https://example.com;script-src", "https://a.*.example.com"} {
		_, err := Read(Options{Origins: wrong})
		assert.ErrorContains(t, err, "is not an origin", wrong)
	}
}

func TestColorsAreOneOrOneForEachTheme(t *testing.T) {
	green, yellow := Color{0x0a, 0x7d, 0x55}, Color{0xff, 0xdd, 0}
	for text, want := range map[string]Colors{"#0A7D55": {green, green}, "0a7d55, #fd0": {green, yellow}} {
		s, err := Read(Options{Color: text})
		require.NoError(t, err)
		assert.Equal(t, want, *s.Colors)
	}
	for _, wrong := range []string{"red", "#12345", "#11223344", ",", "#111,#222,#333"} {
		_, err := Read(Options{Color: wrong})
		assert.ErrorContains(t, err, "is not a colour", wrong)
	}
}

func TestAnyColorCanBeRead(t *testing.T) {
	assert.InDelta(t, 4.54, Color{0x76, 0x76, 0x76}.contrast(white), 0.01)
	assert.Equal(t, Color{0x0a, 0x7d, 0x55}, Color{0x0a, 0x7d, 0x55}.LegibleOn(white), "what is legible stays")
	property.Check(t, func(t *rapid.T) {
		c, background := rapid.Make[Color]().Draw(t, "colour"), rapid.Make[Color]().Draw(t, "background")
		require.GreaterOrEqual(t, c.Ink().contrast(c), legible)
		require.GreaterOrEqual(t, c.LegibleOn(background).contrast(background), legible)
	})
}

func TestALogoIsAnImageFileOrAURL(t *testing.T) {
	read := func(content string) (Logo, error) {
		path := filepath.Join(t.TempDir(), "logo")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		return readLogo(path)
	}
	const png = "\x89PNG\r\n\x1a\n"
	for content, mediaType := range map[string]string{png: "image/png", "\ufeff<?xml version='1.0'?>\r\n<svg/>": "image/svg+xml"} {
		logo, err := read(content)
		require.NoError(t, err)
		assert.Equal(t, Logo{Content: []byte(content), MediaType: mediaType}, logo)
	}
	for content, complaint := range map[string]string{"": "not an image", "KEY=secret": "not an image", png + strings.Repeat(" ", maxLogoBytes): "512 KiB"} {
		_, err := read(content)
		require.ErrorContains(t, err, complaint)
	}
	logo, err := readLogo("https://CDN.example.com/a.svg?v=2")
	require.NoError(t, err)
	assert.Equal(t, "https://cdn.example.com", logo.Origin)
}
