package rig

import (
	"bytes"
	"context"
	"net"
	"os"
	"sync/atomic"

	"github.com/google/pprof/profile"
	"golang.org/x/sync/errgroup"
)

// FreeAddress returns a loopback address that was free a moment ago.
func FreeAddress(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// Profile records from net/http/pprof at address until finish is called, which
// writes prefix.cpu.pprof and prefix.heap.pprof.
//
// That API wants the duration in advance, so the CPU profile is merged from
// slices of two seconds. It has short gaps: read its shares, not its total.
func Profile(ctx context.Context, address, prefix string) (finish func() error) {
	base := "http://" + address + "/debug/pprof/"
	var finished atomic.Bool
	var parts []*profile.Profile
	var recording errgroup.Group
	recording.Go(func() error {
		for len(parts) == 0 || !finished.Load() {
			data, err := get(ctx, base+"profile?seconds=2")
			if err != nil {
				return err
			}
			part, err := profile.ParseData(data)
			if err != nil {
				return err
			}
			parts = append(parts, part)
		}
		return nil
	})
	return func() error {
		finished.Store(true)
		if err := recording.Wait(); err != nil {
			return err
		}
		merged, err := profile.Merge(parts)
		if err != nil {
			return err
		}
		var cpu bytes.Buffer
		if err := merged.Write(&cpu); err != nil {
			return err
		}
		if err := os.WriteFile(prefix+".cpu.pprof", cpu.Bytes(), 0o600); err != nil {
			return err
		}
		heap, err := get(ctx, base+"heap")
		if err != nil {
			return err
		}
		return os.WriteFile(prefix+".heap.pprof", heap, 0o600)
	}
}
