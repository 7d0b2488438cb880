// Package svix serves Svix's API as a translation onto the use cases. It stores nothing, and decides nothing about who may.
//
// An application is a tenant, and a uid an external id. What cannot be translated is refused. docs/svix.md lists the differences.
package svix
