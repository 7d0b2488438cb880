// Package blackbox tests the real hookline binary from outside: through its
// variables, signals, HTTP API and the webhooks that it sends.
//
//	func TestMain(m *testing.M) { blackbox.Main(m) }
//
//	func TestAMessageArrives(t *testing.T) {
//		tenant := blackbox.Shared(t).Tenant(t)
//		receiver := blackbox.NewReceiver(t, blackbox.Status(500), blackbox.Status(200))
//		tenant.Endpoint(receiver, blackbox.J{"retry": blackbox.J{"schedule": []string{"10ms"}}})
//		id := tenant.Publish("order.paid", `{"n":1}`)
//		receiver.WaitAccepted(id)
//	}
//
// [Shared] is the cheap choice; [Start] gives a test a server of its own, to
// configure, stop or kill. The package imports none of the product's types, so a
// change to the public contract breaks its tests.
//
// The binary is linked once for all packages, with the race detector if the tests
// have it; a race or a crash in its output fails the test. Each child has a
// watchdog that kills it when the test process ends, however that happens.
//
// Methods fail the test on an error, so call them from the test's goroutine,
// unless they return the error.
package blackbox
