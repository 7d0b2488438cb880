// Package sviximport copies a Svix account into Hookline. It only reads at Svix, and is an ordinary client of Hookline's API.
//
// It keeps nothing of its own, so it can be stopped anywhere and run again. An endpoint is made in one request, with
// Svix's id as its former_id, which is unique. Its private metadata has a fingerprint of each value that came from
// Svix, by which a later run tells what has changed there from what has changed here.
//
// An endpoint that would not behave as it did is paused: it collects its messages, and waits for a person.
package sviximport
