// Baseline is the program that Hookline is compared with. It has two designs:
//
//   - relay accepts, signs and forwards from memory, with one request in flight
//     for each endpoint. It stores nothing, so it is the ceiling.
//   - queue commits a River job for each delivery before it answers 202. A
//     worker loads the endpoint, signs and sends.
//
// Both serve the three routes that the benchmarks use, and read
// HOOKLINE_LISTEN, HOOKLINE_API_KEY and HOOKLINE_DATABASE_URL, so the harness
// treats them exactly as it treats Hookline.
//
// Doubts are settled in the baselines' favour. They match tenants to endpoints
// in memory, keep secrets in the clear, guard no addresses and record no
// responses. The queue keeps no order and does not limit an endpoint's requests.
package main
