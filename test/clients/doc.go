// Package clients tests a client that is generated from the OpenAPI document. Its package.json
// names the npm packages of all tests and checks.
package clients
