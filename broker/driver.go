package broker

import "github.com/ThreeDotsLabs/watermill/message"

// Driver reads one kind of broker.
type Driver interface {
	// Scheme is how the URLs of such brokers begin, such as "nats".
	Scheme() string
	// Check returns a [*SettingError] for settings that cannot work. It does no I/O.
	Check(Settings) error
	// Open fails only as Check does. The subscriber connects when it subscribes to
	// [Settings.Topic], and again whenever it must, until it is closed or the context ends.
	//
	// Each message is a page, which [Records] reads. The next one comes after its Ack, however
	// long that takes, and the same one after its Nack.
	Open(Settings, Watcher) (message.Subscriber, error)
}

// Watcher hears how a subscription fares, also while a page waits. Its methods must be quick, and
// safe to call from several goroutines.
type Watcher interface {
	// Reached says about once a second that the broker answers, and how many records it has that
	// are not acknowledged.
	Reached(lag int64)
	// Away says after each failed try why the topic cannot be read. The error holds no credential.
	Away(cause error)
	// Dropped says that the broker removed records before they were read.
	Dropped(records int64)
}
