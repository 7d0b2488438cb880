// Package sender makes the HTTP request of an attempt, to a URL that a
// stranger chose.
//
// The guard judges each address as it is dialled, after the name was resolved,
// so DNS cannot lead a request into a private network. Redirects are never
// followed, and proxy variables are ignored. A configured egress proxy resolves
// names itself, so each is looked up here just before, and refused if any of its
// addresses is. Only the proxy can judge one that does not resolve here, or that
// gives it another answer.
//
// Connections and TLS sessions belong to one tenant. A busy connection also
// belongs to one endpoint, whose attempts share it under HTTP/2. Endpoints on
// one host therefore share no stream limit and no flow-control window, and one
// that stalls cannot hold up another. The pool is ours because that of net/http
// knows no tenants, cannot bound idle HTTP/2 connections, and resends unseen.
// Nothing reads an idle HTTP/1.1 connection: it is checked when it is taken.
//
// Tenants take turns to look up, dial and shake hands. An attempt's timeout does
// not run while it waits for its turn.
//
// A request is sent again only when the receiver closed a reused connection just
// as it left, declined it unread under HTTP/2, or asked for HTTP/1.1. That happens
// on a new connection, within the attempt's timeout, and at most once if the
// receiver may have read the request.
//
// An endpoint with its own authority or certificate shares connections and sessions
// with no other, nor with itself before a change to those. The proxy sees neither.
//
// An endpoint with OAuth2 also gets one resend after a 401, with a fresh token. A
// token is fetched by one of the attempts that need it, as a request like any
// other, in that attempt's time.
//
// Errors are chosen from fixed sentences, because those of net/http quote URLs
// and whatever the receiver sent.
package sender
