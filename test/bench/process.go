package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// finished is a command that has run to its end. Times are in seconds, and cpu includes its children's.
type finished struct {
	wall, cpu float64
	// peak is the most memory that it or one of its children had, in megabytes.
	peak   float64
	output string
}

// run fails unless the command exits with 0. While it runs, watch is called with its process id, unless nil.
func run(ctx context.Context, watch func(pid int) error, argv ...string) (finished, error) {
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = &output, &output
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return finished{}, err
	}
	var watchErr error
	if watch != nil {
		watchErr = watch(cmd.Process.Pid)
	}
	err := cmd.Wait()
	state := cmd.ProcessState
	f := finished{time.Since(began).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peakOf(state), output.String()}
	if err != nil {
		const shown = 4000
		return f, fmt.Errorf("%s: %w\n%s", cmd, err, output.Bytes()[max(0, output.Len()-shown):])
	}
	return f, watchErr
}

// runAlone is run with the children's CPU time left out. Waiting for a process gives only the sum, so the process's
// own is read once it has ended and before it is waited for.
func runAlone(ctx context.Context, argv ...string) (finished, error) {
	var own float64
	f, err := run(ctx, func(pid int) error {
		for {
			cpu, ended, err := stat(pid)
			if own = cpu; ended || err != nil {
				return err
			}
			time.Sleep(20 * time.Millisecond)
		}
	}, argv...)
	f.cpu = own
	return f, err
}

// stat returns the CPU time that a process has used itself, in seconds, and whether it has ended.
func stat(pid int) (cpu float64, ended bool, err error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, false, err
	}
	return readStat(string(text))
}

// readStat reads the text of /proc/PID/stat, as proc_pid_stat(5) describes it.
func readStat(stat string) (cpu float64, ended bool, err error) {
	const state, userTime, systemTime, ticksPerSecond = 0, 11, 12, 100
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= systemTime {
		return 0, false, fmt.Errorf("a process's stat has too few fields: %q", stat)
	}
	var user, system float64
	_, err = fmt.Sscan(fields[userTime]+" "+fields[systemTime], &user, &system)
	return (user + system) / ticksPerSecond, fields[state] == "Z", err
}

// megabytes returns a field of a process's status, such as VmRSS.
func megabytes(pid int, field string) (float64, error) {
	text, err := procField(fmt.Sprintf("/proc/%d/status", pid), field)
	if err != nil {
		return 0, err
	}
	kibibytes, err := strconv.ParseFloat(strings.TrimSuffix(text, " kB"), 64)
	return kibibytes * 1024 / 1e6, err
}

func procField(path, name string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value), nil
		}
	}
	return "", fmt.Errorf("%s has no %s", path, name)
}
