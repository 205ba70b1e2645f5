//go:build unix

package mcpclient

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate makes the child lead a process group, so that its children can be signalled with it.
func isolate(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func isTreeAlive(leader *os.Process) bool { return syscall.Kill(-leader.Pid, 0) == nil }
func terminateTree(leader *os.Process)    { _ = syscall.Kill(-leader.Pid, syscall.SIGTERM) }

func killTree(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL)
	_ = leader.Kill() // it may have left its group
}
