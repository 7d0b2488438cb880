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
// A connection carries one attempt at a time, under HTTP/2 too. Endpoints on
// one host therefore share no stream limit and no flow-control window, and one
// that stalls cannot hold up another. The pool is ours because that of net/http
// shares HTTP/2 connections, cannot bound the idle ones, and resends unseen.
// Nothing reads an idle HTTP/1.1 connection: it is checked when it is taken.
//
// A request is sent a second time only when the receiver closed a reused
// connection just as it left, or declined it unread under HTTP/2. That
// happens once, on a new connection, within the attempt's timeout.
//
// Errors are chosen from fixed sentences, because those of net/http quote URLs
// and whatever the receiver sent.
package sender
