// Package input reads the JSON that people and programs send, so that the API
// and the command line take the same text and refuse it in the same words.
//
// Its errors are *engine.FieldError or *Error. Neither repeats a value.
package input
