package client

import "net/http"

// CallOption changes one call.
type CallOption func(*request)

// IfMatch makes an update, a deletion or a rotation fail with [api.CodePreconditionFailed]
// if the endpoint or source has changed since the reply that had this [Reply.ETag].
func IfMatch(etag string) CallOption {
	return func(r *request) {
		switch {
		case !r.conditional:
			r.refuse("If-Match", "this call takes no condition")
		case etag == "":
			r.refuse("If-Match", "it is empty: give the ETag of an earlier reply")
		}
		r.header.Set("If-Match", etag)
	}
}

// IdempotencyKey gives your own key to a call that creates something, starts a replay
// or rotates a secret. A message has a field for its key.
func IdempotencyKey(key string) CallOption {
	return func(r *request) {
		if r.repeat != withKey {
			r.refuse(keyHeader, "this call takes none; a message has its own IdempotencyKey")
		}
		r.header.Set(keyHeader, key)
	}
}

// RawBody sends this JSON in place of the method's typed body. It is the way
// to write null, which resets a field, and to pass on what a person wrote.
func RawBody(text []byte) CallOption {
	return func(r *request) {
		r.body = text
		if r.repeat == harmless && r.method != http.MethodGet {
			r.repeat = harmful // it was the typed body that made it so
		}
	}
}

// Reply is an answer as it came.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// ETag names the settings of the endpoint or source in the reply, for [IfMatch].
func (r *Reply) ETag() string { return r.Header.Get("ETag") }

// Record keeps the call's last answer. With a list, that is the present page.
func Record(reply *Reply) CallOption {
	return func(r *request) { r.record = reply }
}
