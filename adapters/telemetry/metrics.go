package telemetry

import (
	"context"
	"fmt"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	otelprometheus "go.opentelemetry.io/otel/exporters/prometheus"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
)

func (t *Telemetry) startMetrics(ctx context.Context, service *resource.Resource, registry prometheus.Registerer) error {
	to, err := exportOf(metrics, t.log)
	if err != nil {
		return err
	}
	scraped, err := otelprometheus.New(otelprometheus.WithRegisterer(registry), otelprometheus.WithoutScopeInfo())
	if err != nil {
		return err
	}
	options := []sdkmetric.Option{sdkmetric.WithResource(service), sdkmetric.WithReader(scraped)}

	var pushed sdkmetric.Exporter
	switch to.via {
	case notExported:
	case overHTTP:
		pushed, err = otlpmetrichttp.New(ctx)
	case overGRPC:
		var target []otlpmetricgrpc.Option
		if to.target != "" {
			target = append(target, otlpmetricgrpc.WithEndpoint(to.target))
		}
		pushed, err = otlpmetricgrpc.New(ctx, target...)
	}
	if err != nil {
		return fmt.Errorf("set up the export of metrics: %w: check the OTEL_* variables", err)
	}
	if pushed != nil {
		options = append(options, sdkmetric.WithReader(sdkmetric.NewPeriodicReader(pushed)))
	}

	provider := sdkmetric.NewMeterProvider(options...)
	t.MeterProvider = provider
	t.shutdowns = append(t.shutdowns, provider.Shutdown)
	return nil
}
