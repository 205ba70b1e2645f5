//go:build !unix

package mcpclient

import (
	"os"
	"os/exec"
	"strconv"
)

// Windows has no process groups to signal: a tree can be found only while its root lives.

func isolate(*exec.Cmd)            {}
func isTreeAlive(*os.Process) bool { return false }
func killTree(root *os.Process)    { _ = root.Kill() }

func terminateTree(root *os.Process) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(root.Pid)).Run()
}
