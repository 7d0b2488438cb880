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

// protocol is how a signal leaves the process.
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

// exportProtocol warns of a choice that it does not know and carries on, as OpenTelemetry specifies.
func exportProtocol(s signal, log *slog.Logger) (protocol, error) {
	endpointName, endpoint := otlpSetting(s, "ENDPOINT")
	if sdkDisabled() || !wantsOTLP(s, log) || endpoint == "" {
		return notExported, nil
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

	// The exporters would take a bare host:port for a scheme, and send nowhere.
	address, err := url.Parse(endpoint)
	if err == nil {
		web := (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
		if web || (address.Scheme == "unix" && chosen == overGRPC) {
			return chosen, nil
		}
	}
	// The value is not quoted, since it may hold a password.
	return notExported, fmt.Errorf("%s must be a URL that starts with http:// or https://, such as http://localhost:4318", endpointName)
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
