// Package service holds the use cases that every dialect of the API shares:
// who may, what is valid, and what is stored. It knows nothing of HTTP.
//
// A request is one [Call]. [Service.Identify] says whose a key is, and
// [Service.Admit] refuses early, before a body has been read. Each use case is a
// method of Call, and decides again from its own [Action] whether the caller may,
// whether an upgrade forbids it, and which turn it waits for. So a dialect that
// is admitted for too little gains nothing by it. What a use case returns has its
// secrets masked, but for one that it has just made.
//
// Errors are those of errors.go, the store's, *engine.FieldError and *input.Error.
// The dialect words them.
package service
