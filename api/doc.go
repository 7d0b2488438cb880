// Package api holds the JSON of Hookline's REST API. It needs nothing but the
// standard library; package client sends and receives these types.
//
// A request's pointer fields tell "left out" from zero, and a reply's are nil
// where the JSON has null. An error is a [*Problem], which wraps its [Code].
//
// The types work with encoding/json and with its second version. Both compact
// a json.RawMessage when they write one: code that must keep a message's data
// byte for byte appends it to the JSON itself.
//
// The struct tags and each [Enum] are the source of the OpenAPI document.
package api
