package sender

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/engine"
)

// Nothing in this file dials.

func TestGuardRefusesSpecialRanges(t *testing.T) {
	for _, address := range []string{
		"0.0.0.0", "10.0.0.1", "100.64.0.1", "127.0.0.1", "169.254.0.1", "172.16.0.1", "192.168.0.1", "224.0.0.1", "255.255.255.255",
		"::", "::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "fc00::1", "fe80::1%eth0", "ff02::1",
	} {
		assert.False(t, guard{}.permits(netip.MustParseAddr(address)), address)
	}
	for _, address := range []string{"172.32.0.1", "::ffff:172.32.0.1", "2600::1"} {
		assert.True(t, guard{}.permits(netip.MustParseAddr(address)), address)
	}
	exempting := guard{allowed: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}}
	assert.True(t, exempting.permits(netip.MustParseAddr("::ffff:10.1.2.3")))
	assert.False(t, exempting.permits(netip.MustParseAddr("10.2.0.1")))
}

func TestURLsAreCheckedWhenSaved(t *testing.T) {
	closed, withHTTP := Options{}, Options{AllowHTTP: true}
	nearby := Options{AllowNetworks: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("10.1.0.0/16")}}
	for _, c := range []struct {
		options Options
		url     string
		want    failure
	}{
		{closed, "https://user:password@example.com:8443/a", ""},
		{closed, "https://bücher.example/", ""},
		{closed, "https://1password.example/", ""},
		{closed, "http://example.com", errPlainHTTP},
		{closed, "https://LOCALHOST./", errPrivateAddress},
		{closed, "https://app.localhost/", errPrivateAddress},
		{closed, "https://[::ffff:127.0.0.1]/", errPrivateAddress},
		{closed, "https://[fe80::1%25eth0]/", errPrivateAddress},
		{closed, "https://１２７.0.0.1/", errPrivateAddress},
		{closed, "https://127.1/", errOddAddress},
		{closed, "https://2130706433/", errOddAddress},
		{closed, "https://0x7f000001/", errOddAddress},
		{closed, "https://0177.0.0.1/", errOddAddress},
		{closed, "ftp://example.com", errBadURL},
		{withHTTP, "http://example.com", ""},
		{withHTTP, "http://10.1.0.1", errPrivateAddress},
		{nearby, "http://localhost:9000", ""},
		{nearby, "http://10.1.0.1", ""},
		{nearby, "http://172.32.0.1", errPlainHTTP},
		{nearby, "http://intranet", errPlainHTTP},
		{nearby, "https://10.2.0.1", errPrivateAddress},
	} {
		err := New(c.options).CheckURL(c.url)
		if c.want == "" {
			require.NoError(t, err, c.url)
		} else {
			assert.Equal(t, &engine.FieldError{Field: "url", Remedy: string(c.want)}, err, c.url)
		}
	}
}
