package blackbox

import "testing"

// TenantAt returns the admin's client for a tenant of a Hookline that this package did not start.
func TenantAt(tb testing.TB, url, adminKey, name string) Tenant {
	tb.Helper()
	return Tenant{Client: ClientAt(tb, url).WithToken(adminKey).Under("/v1/tenants/" + name), Name: name}
}

// ClientAt returns a client without a key, whose paths start at the URL.
func ClientAt(tb testing.TB, url string) Client {
	tb.Helper()
	return Client{tb: tb, base: func() string { return url }, http: httpClient}
}
