package hookline

import (
	"sync"
	_ "unsafe" // for linkname

	"google.golang.org/grpc/grpclog"
)

// grpcLogger is gRPC's global logger, which has a setter and no getter.
//
//go:linkname grpcLogger google.golang.org/grpc/grpclog/internal.LoggerV2Impl
var grpcLogger grpclog.LoggerV2

var keepingGRPCLogger sync.Mutex

// keepGRPCLogger returns what puts the program's logger back: Proto.Actor replaces it whenever it starts to listen.
func keepGRPCLogger() (restore func()) {
	keepingGRPCLogger.Lock()
	kept := grpcLogger
	return func() {
		defer keepingGRPCLogger.Unlock()
		if kept != nil { // nil if the program's version of gRPC has renamed it
			grpclog.SetLoggerV2(kept)
		}
	}
}
