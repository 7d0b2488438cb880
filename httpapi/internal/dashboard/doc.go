// Package dashboard renders the pages under /ui: the admin's dashboard and, for
// the holder of a read or manage token, the portal of one tenant.
//
// It is a client of the REST API, whose handler it calls in process in the
// visitor's name. It has no other way to data, so the API alone decides
// what is allowed, valid or too frequent; hiding a control is only a courtesy.
//
// The browser holds a session's ticket in an encrypted cookie, and never a key
// or a token. Any node with the same encryption key can read it, and Sessions
// checks it again for every page, so signing out, a revoked token or a changed
// admin key ends it everywhere. A browser can hold several, each in a seat.
//
// The portal has the company's brand. What the product says there, if it may
// name the product or speak to its operator, goes through the templates' "say".
//
// Everything that users and receivers wrote goes through html/template as text.
// The content security policy allows no inline script or style, which is why
// charts and waterfalls are SVG with their geometry in attributes. The pages
// work without app.js, which only saves reloads.
package dashboard
