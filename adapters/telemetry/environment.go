package telemetry

import (
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strconv"
	"strings"
)

// This file reads the variables that the Go SDK leaves to the program. The SDK
// reads the rest: headers, certificates, timeouts, sampler, limits and intervals.

// signal is a kind of telemetry, spelt as in the names of variables.
type signal string

const (
	traces  signal = "TRACES"
	metrics signal = "METRICS"
)

// export is how a signal leaves the process.
type export struct {
	via protocol
	// target is a gRPC endpoint that is written as host:port. The exporters read the variable as a URL, which 10.0.0.5:4317 is not.
	target string
}

type protocol int

const (
	notExported protocol = iota
	overHTTP
	overGRPC
)

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func sdkDisabled() bool { return strings.EqualFold(variable("OTEL_SDK_DISABLED"), "true") }

// otlpSetting returns the signal's own variable if it is set, and else the common one.
func otlpSetting(s signal, setting string) (name, value string) {
	name = "OTEL_EXPORTER_OTLP_" + string(s) + "_" + setting
	if variable(name) == "" {
		name = "OTEL_EXPORTER_OTLP_" + setting
	}
	return name, variable(name)
}

// exportOf warns of a choice that it does not know and carries on, as OpenTelemetry specifies.
func exportOf(s signal, log *slog.Logger) (export, error) {
	endpointName, endpoint := otlpSetting(s, "ENDPOINT")
	if sdkDisabled() || !wantsOTLP(s, log) || endpoint == "" {
		return export{}, nil
	}
	chosen := overHTTP
	switch name, value := otlpSetting(s, "PROTOCOL"); strings.ToLower(value) {
	case "grpc":
		chosen = overGRPC
	case "", "http/protobuf":
	case "http/json":
		if s == metrics {
			log.Warn("metrics cannot be sent as http/json; using http/protobuf", "variable", name)
		}
	default:
		log.Warn("unknown OTLP protocol; using http/protobuf (or set grpc)", "variable", name, "value", value)
	}

	if bare, err := url.Parse("//" + endpoint); chosen == overGRPC && err == nil && bare.Host == endpoint && bare.Port() != "" {
		return export{chosen, endpoint}, nil
	}
	// The exporters take anything else in silence, and send nowhere.
	if address, err := url.Parse(endpoint); err == nil {
		web := (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
		if web || (address.Scheme == "unix" && chosen == overGRPC) {
			return export{via: chosen}, nil
		}
	}
	// The value is not quoted, since it may hold a password.
	return export{}, fmt.Errorf("%s must be a URL that starts with http:// or https://, such as http://localhost:4318", endpointName)
}

func wantsOTLP(s signal, log *slog.Logger) bool {
	name := "OTEL_" + string(s) + "_EXPORTER"
	if variable(name) == "" {
		return true
	}
	wanted := false
	for exporter := range strings.SplitSeq(strings.ToLower(variable(name)), ",") {
		switch exporter = strings.TrimSpace(exporter); {
		case exporter == "otlp":
			wanted = true
		case exporter == "none", exporter == "prometheus" && s == metrics:
		default:
			log.Warn("ignoring an unsupported exporter; set otlp or none", "variable", name, "value", exporter)
		}
	}
	return wanted
}

func positiveSetting(name string, fallback int) int {
	if value, err := strconv.Atoi(variable(name)); err == nil && value > 0 {
		return value
	}
	return fallback
}
