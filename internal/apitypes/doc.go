// Package apitypes holds the JSON of the REST API, for the server and for its
// clients in this module. The struct tags are the source of the OpenAPI
// document, so a change here is a change to the public contract.
//
// The types work with encoding/json and with its second version. Both compact
// a json.RawMessage when they write one: code that must keep a message's data
// byte for byte appends it to the JSON itself.
package apitypes
