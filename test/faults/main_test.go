package faults

import (
	"flag"
	"testing"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

var (
	seed       = flag.Uint64("faults.seed", 1, "draws the faults, their victims and their lengths")
	faultCount = flag.Int("faults.count", len(kinds), "how many faults to inject; every kind comes once before any comes again")
	clusters   = flag.Int("faults.clusters", 3, "how many clusters share the faults out at once")
	long       = flag.Bool("faults.long", false, "let the outage tests keep Postgres away for a minute")
)

const tenantCount = 4

func TestMain(m *testing.M) { blackbox.MainAlone(m) }

type (
	J   = blackbox.J
	Env = blackbox.Env
)

var clustered = Env{"HOOKLINE_CLUSTER_LISTEN": "127.0.0.1:0"}
