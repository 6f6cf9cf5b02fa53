//go:build unix

package spark

import (
	"os/exec"
	"syscall"
)

// detach keeps the terminal's Ctrl-C from Spark, which is to outlive the query that it stops.
func detach(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// terminate ends a detached command and its children.
func terminate(command *exec.Cmd, force bool) {
	signal := syscall.SIGTERM
	if force {
		signal = syscall.SIGKILL
	}
	_ = syscall.Kill(-command.Process.Pid, signal) // it may have ended by itself
}
