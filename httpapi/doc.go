// Package httpapi is the REST API and its OpenAPI document.
//
// Every route enters through one door, api.serve, which checks the caller
// before a byte of the body is read. A route says who may call it in
// route.access, whose zero value admits only the admin, and a token passes only
// where the path names its own tenant. The same declaration writes the OpenAPI
// document, which the tests walk with every wrong kind of caller.
//
// To add a route, call handle or handleBody from a method that New lists. huma
// parses the parameters and derives the schemas; bodies are read here, under
// one budget of bytes, so that every route refuses bad input in the same words.
// A handler returns the store's errors and *engine.FieldError as they are, and
// problemFor turns them into problems.
//
// Publishing bypasses huma: it is the hot path, and data must keep its bytes.
package httpapi
