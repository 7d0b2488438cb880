package telemetry

import (
	"strconv"
	"strings"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// followingLinks samples a trace that is split off another as if it were still a part of that.
// Otherwise a large batch or a late retry would be traced against the producer's wish, or be left out of a sampled trace.
type followingLinks struct{ sdktrace.Sampler }

func (s followingLinks) ShouldSample(span sdktrace.SamplingParameters) sdktrace.SamplingResult {
	if len(span.Links) > 0 && !trace.SpanContextFromContext(span.ParentContext).IsValid() {
		span.ParentContext = trace.ContextWithSpanContext(span.ParentContext, span.Links[0].SpanContext)
	}
	return s.Sampler.ShouldSample(span)
}

// chosenSampler reads the variables as the SDK does, which complains of mistakes in them but does not hand out its sampler.
func chosenSampler() sdktrace.Sampler {
	name, parentBased := strings.CutPrefix(strings.ToLower(variable("OTEL_TRACES_SAMPLER")), "parentbased_")
	sampler := sdktrace.AlwaysSample()
	switch name {
	case "always_on":
	case "always_off":
		sampler = sdktrace.NeverSample()
	case "traceidratio":
		if ratio, err := strconv.ParseFloat(variable("OTEL_TRACES_SAMPLER_ARG"), 64); err == nil && ratio >= 0 {
			sampler = sdktrace.TraceIDRatioBased(ratio)
		}
	default:
		parentBased = true
	}
	if parentBased {
		return sdktrace.ParentBased(sampler)
	}
	return sampler
}
