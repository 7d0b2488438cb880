// Package awkward lists names that people have, and that need care in a path, a page, a query or a shell.
package awkward

// Name is a tenant, and a type that it publishes.
type Name struct{ Tenant, Type string }

// Names go through every route, page and way in.
var Names = []Name{
	{"_k3Jd9sQ", "issue:created"},
	{"-Hn2x", "-draft.Order::Paid"},
	{"auth0|5f7c8e", "orders/create"},
	{"tenant:123", "https://schemas.example.com/event/account-disabled/"},
	{"jo+o'neil@example.com", "order+v2.paid@eu"},
	{"{Ромашка}&<b>$(店),;=*", "/event/edit"},
}
