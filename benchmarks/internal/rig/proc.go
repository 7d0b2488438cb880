package rig

import (
	"fmt"
	"runtime"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// clockTick is the unit of processor time in /proc.
const clockTick = 10 * time.Millisecond

func processStat(pid int) (procfs.ProcStat, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return procfs.ProcStat{}, err
	}
	return process.Stat()
}

func ownTime(stat procfs.ProcStat) time.Duration {
	return time.Duration(stat.UTime+stat.STime) * clockTick
}

// ProcessCPU is the user and system time of one process.
func ProcessCPU(pid int) (time.Duration, error) {
	stat, err := processStat(pid)
	return ownTime(stat), err
}

// StolenTime is how long a hypervisor has kept the machine's processors waiting, averaged over them.
func StolenTime() (time.Duration, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return 0, err
	}
	stat, err := proc.Stat()
	if err != nil {
		return 0, err
	}
	return time.Duration(stat.CPUTotal.Steal / float64(len(stat.CPU)) * float64(time.Second)), nil
}

// DescribeMachine names the hardware, and warns if dir is in memory.
func DescribeMachine(dir string) (string, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return "", err
	}
	model := runtime.GOARCH
	if processors, err := proc.CPUInfo(); err == nil && len(processors) > 0 && processors[0].ModelName != "" {
		model = processors[0].ModelName
	}
	var system syscall.Sysinfo_t
	if err := syscall.Sysinfo(&system); err != nil {
		return "", err
	}
	var disk syscall.Statfs_t
	if err := syscall.Statfs(dir, &disk); err != nil {
		return "", err
	}
	text := fmt.Sprintf("%d cores (%s), %s of memory, %s", runtime.NumCPU(), model, humanize.IBytes(system.Totalram*uint64(system.Unit)), runtime.Version())
	if disk.Type == unix.TMPFS_MAGIC {
		text += "; the database is on tmpfs, where fsync is free, so set --dir"
	}
	return text, nil
}
