// Package outbox lets an application publish from its own database
// transactions. It writes the SQL that the application installs, and moves the
// committed rows into Hookline's log.
//
// The application only ever inserts, into a table without constraints that its
// input could break. Rows are judged here, and an unfit one is parked.
//
// No row is stranded, because there is no cursor: each pass takes the lowest
// numbers that are visible, so one that commits late is simply taken late.
//
// No row is stored twice. Its message's id follows from the row, and the log
// stores an id once. A row is deleted only after that commit. In between the
// log remembers the id, even if retention removes the message, and it forgets
// it only when a later pass has seen that the row is gone.
//
// Order is kept. A trigger draws its number while the changed row is locked, so
// a row's changes are numbered as they commit. A pass holds a row lock that
// keeps other processes out, and gives up on a tenant at the first row that
// can be neither stored nor parked. The lock ends with its transaction, so it
// works through a pooler and does not outlive a crash.
//
// An outbox belongs to one installation, which marks it by replacing its id: see
// [Outbox.Check]. A pass locks that id, so after a move the former owner takes no more.
//
// Installed scripts outlive the binary that printed them, so those of each release
// are a format to be read for good. Their functions' text says what they do, and a
// row's UUID says whether it came from one that can mix up tenants.
package outbox
