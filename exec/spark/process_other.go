//go:build !unix

package spark

import "os/exec"

func detach(*exec.Cmd) {}

func terminate(command *exec.Cmd, _ bool) {
	_ = command.Process.Kill() // it may have ended by itself
}
