package telemetry

import (
	"context"
	"fmt"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace/noop"
)

// The SDK's own sizes, 2,048 and 512, drop spans far below Hookline's throughput.
const (
	// spanQueueSize is about a second of spans at 30,000 a second. Further ones are dropped.
	spanQueueSize = 32768
	// spanBatchSize keeps up with that rate if an export takes under 68 ms, and
	// stays well below the 4 MiB that a gRPC collector accepts by default.
	spanBatchSize = 2048
)

func (t *Telemetry) startTraces(ctx context.Context, service *resource.Resource) error {
	to, err := exportOf(traces, t.log)
	if err != nil {
		return err
	}
	var exporter sdktrace.SpanExporter
	switch to.via {
	case notExported:
		t.TracerProvider = noop.NewTracerProvider()
		return nil
	case overHTTP:
		exporter, err = otlptracehttp.New(ctx)
	case overGRPC:
		var target []otlptracegrpc.Option
		if to.target != "" {
			target = append(target, otlptracegrpc.WithEndpoint(to.target))
		}
		exporter, err = otlptracegrpc.New(ctx, target...)
	}
	if err != nil {
		return fmt.Errorf("set up the export of spans: %w: check the OTEL_* variables", err)
	}
	queueSize := positiveSetting("OTEL_BSP_MAX_QUEUE_SIZE", spanQueueSize)
	batchSize := min(queueSize, positiveSetting("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", spanBatchSize))
	provider := sdktrace.NewTracerProvider(
		sdktrace.WithResource(service),
		sdktrace.WithSampler(followingLinks{chosenSampler()}),
		sdktrace.WithBatcher(exporter, sdktrace.WithMaxQueueSize(queueSize), sdktrace.WithMaxExportBatchSize(batchSize)),
	)
	t.TracerProvider = provider
	t.shutdowns = append(t.shutdowns, provider.Shutdown)
	return nil
}
