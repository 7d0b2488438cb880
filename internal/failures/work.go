package failures

// Work is a kind of background work.
type Work struct {
	// Name is its label in the metric.
	Name string
	// Complaint is its line in the log.
	Complaint string
	// prompt work is logged at its first failure. An outage fails all the rest too, and they would only repeat it.
	prompt bool
}

// The kinds of work.
var (
	Append       = Work{Name: "append", Complaint: "cannot write to the database", prompt: true}
	Lease        = Work{Name: "lease", Complaint: "cannot renew the lease", prompt: true}
	Outbox       = Work{Name: "outbox", Complaint: "cannot drain the outbox", prompt: true}
	Brokers      = Work{Name: "brokers", Complaint: "cannot consume a broker"}
	Upgrade      = Work{Name: "upgrade", Complaint: "cannot complete the change of version or key", prompt: true}
	Connections  = Work{Name: "connections", Complaint: "cannot get enough connections to the database"}
	Feed         = Work{Name: "feed", Complaint: "cannot follow the log"}
	Backlog      = Work{Name: "backlog", Complaint: "cannot read the backlog"}
	Endpoint     = Work{Name: "endpoint", Complaint: "cannot serve an endpoint"}
	Routing      = Work{Name: "routing", Complaint: "cannot route"}
	Tasks        = Work{Name: "tasks", Complaint: "cannot finish a replay, a cancellation or the removal of a tenant"}
	Retention    = Work{Name: "retention", Complaint: "cannot remove what is past retention"}
	Statistics   = Work{Name: "statistics", Complaint: "cannot update the statistics"}
	Gauges       = Work{Name: "gauges", Complaint: "cannot read the gauges of the database"}
	Watch        = Work{Name: "watch", Complaint: "cannot tell which endpoints are behind"}
	Certificates = Work{Name: "certificates", Complaint: "cannot announce the certificates that expire soon"}
	Rates        = Work{Name: "rates", Complaint: "cannot count what tenants publish on other nodes"}
	Sources      = Work{Name: "sources", Complaint: "cannot store when sources last accepted and refused a request"}

	allWork = []Work{Append, Lease, Outbox, Brokers, Upgrade, Connections, Feed, Backlog, Endpoint, Routing, Tasks, Retention, Statistics, Watch, Certificates, Gauges, Rates, Sources}
)
