package service

import (
	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
)

// The store holds a token to the locks of an endpoint that exists. These rules need more than the store knows.

// by applies the edit for a caller. A token may not even name the private metadata, or it could try out guesses.
func (edit EndpointEdit) by(call catalog.Call, fields *api.EndpointFields) (Named, error) {
	named, err := edit(fields)
	if named.PrivateMetadata && !call.ByAdmin() {
		err = &engine.LockedError{Field: "private_metadata"}
	}
	return named, err
}

// inPlaceOf returns the endpoint that the defaults make of what only e can have.
func (d EndpointDefaults) inPlaceOf(e *engine.Endpoint) *engine.Endpoint {
	plain := *d.plain
	plain.URL, plain.ExternalID, plain.Secret, plain.Retired = e.URL, e.ExternalID, e.Secret, e.Retired
	return &plain
}

// checkDeletion keeps a token from shedding a lock by replacing its endpoint. One that a new endpoint would have too is not shed.
func (d EndpointDefaults) checkDeletion(e *engine.Endpoint, call catalog.Call) error {
	if call.ByAdmin() {
		return nil
	}
	replacement := d.inPlaceOf(e)
	for _, field := range e.Locked {
		if !replacement.Locks(field) || replacement.Differences(e)[field] {
			return &engine.LockedError{Field: string(field), Deletion: true}
		}
	}
	return nil
}
