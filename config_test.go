package hookline_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/hookline/hookline"
)

func TestAWrongFieldIsRefusedByTheNameOfItsVariable(t *testing.T) {
	t.Parallel()
	for variable, config := range map[string]hookline.Config{
		"API_KEY":                      {},
		"ENCRYPTION_KEY":               {EncryptionKey: "short"},
		"METRICS_KEY is shorter":       {MetricsKey: "marker"},
		"METRICS_KEY is the admin key": {APIKey: "the marker of both of the keys", MetricsKey: "the marker of both of the keys"},
		"UNREADY_PERIOD":               {UnreadyPeriod: -1},
		"MAX_PAYLOAD":                  {MaxPayload: hookline.LargestPayload + 1},
		"MAX_IN_FLIGHT":                {MaxInFlight: -1},
		"RETENTION":                    {Retention: 30},
		"DISABLE_AFTER":                {DisableAfter: -1},
		"LEASE":                        {Lease: time.Hour},
		"POLL_INTERVAL":                {PollInterval: time.Minute},
		"IDLE_AFTER":                   {IdleAfter: -1},
		"TRACE_URL":                    {TraceURL: "jaeger:16686/trace/{trace_id}"},
		"PORTAL_NAME":                  {PortalName: "a\x00"},
		"PORTAL_LOGO":                  {PortalLogo: "https://user:marker@example.com/logo.svg"},
		"PORTAL_COLOR":                 {PortalColor: "red;}"},
		"PORTAL_RETURN_URL":            {PortalReturnURL: "javascript:marker()"},
		"PORTAL_ORIGINS":               {PortalOrigins: "*"},
		"PUBLIC_URL":                   {PublicURL: "hooks.example.com"},
		"EGRESS_PROXY":                 {EgressProxy: "user:marker@proxy"},
		"CLUSTER_ADVERTISE":            {ClusterAdvertise: "node"},
	} {
		config.DatabaseURL = "postgres://%"
		_, err := hookline.Start(t.Context(), config)
		require.ErrorContains(t, err, "HOOKLINE_"+variable)
		require.NotContains(t, err.Error(), "marker")
	}
}

func TestStringsAreReadAsTheirVariablesAre(t *testing.T) {
	t.Parallel()
	config := newConfig(t)
	key := config.APIKey
	config.DatabaseURL, config.APIKey, config.EncryptionKey = `"`+config.DatabaseURL+`"`, key+"\r\n", " '"+config.EncryptionKey+"'\n"
	require.Equal(t, key, embed(t, config).APIKey())
}

func TestZeroKeepsTheStoredRetention(t *testing.T) {
	t.Parallel()
	config := newConfig(t)
	for _, step := range []struct {
		given time.Duration
		hours string
	}{{0, "720"}, {time.Hour, "1"}, {0, "1"}, {hookline.Forever, "0"}, {0, "0"}} {
		config.Retention = step.given
		require.NoError(t, embed(t, config).Close(t.Context()))
		require.Equal(t, step.hours, query(t, config, `SELECT (extract(epoch FROM period) / 3600)::int::text FROM hookline.retention`))
	}
}

func TestTheProgramsProvidersAreUsedAndLeftRunning(t *testing.T) {
	t.Parallel()
	config, spans, reader := newConfig(t), tracetest.NewSpanRecorder(), sdkmetric.NewManualReader()
	config.TracerProvider = sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))
	config.MeterProvider = sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))
	e := embed(t, config)
	e.deliverOne(t)
	require.NoError(t, e.Close(t.Context()))

	require.NotEmpty(t, spans.Ended())
	_, span := config.TracerProvider.Tracer("program").Start(t.Context(), "later")
	defer span.End()
	require.True(t, span.IsRecording())
	var measured metricdata.ResourceMetrics
	require.NoError(t, reader.Collect(t.Context(), &measured))
	require.NotEmpty(t, measured.ScopeMetrics)
}
