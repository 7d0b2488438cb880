package engine

// Partition is a share of the endpoints, or the router: what a lease is for.
type Partition int16

const (
	// Partitions is how many shares the endpoints fall into. It is part of the stored format.
	Partitions = 16
	// RouterPartition is the lease under which the router runs.
	RouterPartition Partition = Partitions
)

// PartitionOf returns the share that an endpoint is in. An id ends in random bits.
func PartitionOf(id EndpointID) Partition { return Partition(id[len(id)-1] % Partitions) }

// Server is one start of Postgres: its time, in Unix microseconds. Another may lack commits, and give
// out the same positions and numbers again, so nothing that was read from one is used on the next.
type Server int64

// Lease is the right to act for a partition. Its epoch rises whenever it is claimed.
type Lease struct {
	Partition Partition
	Epoch     int64
	Server    Server
}
