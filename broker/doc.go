// Package broker is what Hookline knows of message brokers. It imports no broker's client: the
// drivers do, in the packages nats and kafka, so a program links only those that it names.
//
// # Why nothing is lost, doubled or reordered
//
// A subscriber hands over one page of records at a time, and tells the broker of it only after
// its Ack, which follows Hookline's commit. It hands over each partition in order and without a
// gap, from a record that is no later than the first unacknowledged one. So whenever it hands over
// a record, all before it are stored or in the same page. That holds for each subscriber by
// itself, whatever another has read or a dead one left behind. What two of them both hand over
// has the same [Record.Place], by which Hookline stores it once.
package broker
