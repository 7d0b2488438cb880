// Package hookline runs Hookline, a webhook delivery engine, inside a Go program.
// It is what `hookline serve` runs, less the flags, the listener and the signals:
//
//	engine, err := hookline.Start(ctx, hookline.Config{DatabaseURL: url, APIKey: key, EncryptionKey: secret})
//	if err != nil {
//		return err
//	}
//	defer engine.Close(context.WithoutCancel(ctx))
//	mux.Handle("/", engine.Handler())
//
// Everything is done through the [Engine.Handler]: over HTTP, or in process with the package client.
// The program's http.Server is the one that bounds connections, and the time that a request may take to arrive.
// Behind a balancer, call [Engine.Withdraw] before you shut that server down.
//
// Several engines can run in one process. On one database they behave as several
// processes do. Each assumes that it has the open-file limit to itself, unless MaxInFlight is set.
//
// # Global state
//
// An engine sets none: no logger, nothing of OpenTelemetry or Prometheus, no signal handler, and
// nothing of the garbage collector. Failed exports go to OpenTelemetry's error handler, which is
// the program's. Two things come from the libraries beneath:
//
//   - Importing gRPC and Prometheus adds /debug/requests, /debug/events and /debug/vars
//     to http.DefaultServeMux. Serve a mux of your own.
//   - With ClusterListen, and only then, Proto.Actor silences gRPC's logger during Start, without
//     a lock. Start the engine before the program uses gRPC.
//
// This package is the one place where the parts are wired: see start.go.
package hookline
