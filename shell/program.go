package shell

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"
)

// usersProgram returns the command of $PAGER or $EDITOR, which shares the terminal. The line may have options, or be
// for the shell; the arguments never are. The function puts the terminal back, whatever the program did to it.
func usersProgram(ctx context.Context, line string, arguments ...string) (_ *exec.Cmd, restore func()) {
	words := strings.Fields(line)
	if _, err := exec.LookPath(line); err == nil {
		words = []string{line}
	} else if quoted, rest, found := strings.Cut(line[1:], `"`); runtime.GOOS == "windows" && line[0] == '"' && found {
		words = append([]string{quoted}, strings.Fields(rest)...)
	} else if runtime.GOOS != "windows" && strings.ContainsAny(line, "|&;<>()$`\\\"'*?[#~=\n") {
		if len(arguments) > 0 {
			line += ` "$@"`
		}
		words = []string{"/bin/sh", "-c", "trap : INT; " + line, "sh"} // the shell must outlive a program that takes Ctrl-C as a key
	}
	command := exec.CommandContext(ctx, words[0], append(words[1:], arguments...)...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(syscall.SIGTERM) }, time.Second
	keyboard := int(os.Stdin.Fd())
	state, err := term.GetState(keyboard)
	return command, func() {
		if err == nil {
			_ = term.Restore(keyboard, state) // the terminal may have gone
		}
	}
}
