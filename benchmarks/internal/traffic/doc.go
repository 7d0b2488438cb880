// Package traffic is both ends of a benchmark: the producers, and the receiver
// that checks what arrives. It knows a server only by the HTTP API, so every
// system gets the same requests and the same checks.
//
// Each message's data names its [Stream] and its number there. From those the
// receiver knows which endpoints should get it and what every byte should be,
// without hearing from the producers. Both ends read one monotonic clock.
//
// It uses fasthttp where it can, because it shares the processors with the server it measures.
package traffic
