// Package httpapi is the REST API and its OpenAPI document. It is HTTP only:
// who may do what, and what is valid, is for package service to say.
//
// Every route enters through one door, serve, which has the service admit the
// caller before a byte of the body is read. A route names its service.Action,
// whose zero value admits only the admin. The same declaration writes the OpenAPI
// document, which the tests walk with every wrong kind of caller.
//
// To add a route, call handle or handleBody from a method that New lists. huma
// parses the parameters and derives the schemas; bodies are read here, under
// one budget of bytes, so that every route refuses bad input in the same words.
// A handler returns the service's errors as they are, and refusals.go words them.
//
// Publishing bypasses huma: it is the hot path, and data must keep its bytes.
package httpapi
