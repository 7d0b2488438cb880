package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// errCtrlC is the cause of a stop for which somebody is waiting at a terminal.
var errCtrlC = fmt.Errorf("interrupted: %w", context.Canceled)

// untilSignalled returns a context that SIGTERM, SIGHUP or Ctrl-C ends. After that, SIGTERM or Ctrl-C ends the process at once.
func untilSignalled() context.Context {
	stops := make(chan os.Signal, 1)
	signal.Notify(stops, syscall.SIGTERM, os.Interrupt)
	if !signal.Ignored(syscall.SIGHUP) { // asking for it would undo nohup
		signal.Notify(stops, syscall.SIGHUP)
	}
	ctx, end := context.WithCancelCause(context.Background())
	go func() {
		first := <-stops
		// A terminal that closes may hang up twice, and takes with it whatever reads the log. Neither may cut the stop short.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE)
		signal.Stop(stops)
		if first == os.Interrupt {
			end(errCtrlC)
		} else {
			end(nil)
		}
	}()
	return ctx
}
