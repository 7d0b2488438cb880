// Package svix tests Hookline against Svix's own SDKs and schemas. It is a module
// of its own, so that Hookline does not depend on them.
package svix
