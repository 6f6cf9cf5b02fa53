package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mrql/mrql/internal/testing/hdfstest"
	"github.com/mrql/mrql/internal/testing/s3test"
	"github.com/mrql/mrql/internal/testing/testenv"
)

var (
	// These install, build or time things, or are Hadoop's. .ci/run has the README's go commands.
	notOfMrql = regexp.MustCompile(`^(go|CGO_ENABLED=0|micromamba|hadoop|scripts/\S+)\s`)
	endless   = regexp.MustCompile(`--follow|^tail -f`)
)

// TestDocsBlocksRun runs the SQL and shell blocks of each page, with a real shell, an HDFS, a Spark and a mock of S3.
func TestDocsBlocksRun(t *testing.T) {
	pythons := []string{testenv.Python(t, "deltalake"), testenv.Python(t, "pyiceberg")}
	for _, program := range []string{"duckdb", "spark-submit", "zsh", "fish"} {
		testenv.Program(t, program)
	}
	hdfstest.Start(t, "../../scripts/hdfs-cluster").Use(t, nil)
	s3test.NewMock(t, nil)
	self, err := os.Executable()
	noError(t, err)
	programs, files, pages := t.TempDir(), t.TempDir(), readPages(t)
	noError(t, os.Symlink(self, programs+"/mrql"))
	t.Setenv("PATH", programs+":"+os.Getenv("PATH"))
	t.Setenv("SPARK_LOCAL_IP", "127.0.0.1")
	t.Setenv(asCommand, "")
	noError(t, os.CopyFS(files+"/examples", os.DirFS("examples")))
	maker, err := filepath.Abs("cmd/mrql/testdata/docs_files.sh")
	noError(t, err)
	t.Chdir(files)
	mustRun(t, "bash", append([]string{maker}, pythons...)...)

	for path, p := range pages {
		t.Run(path, func(t *testing.T) {
			t.Chdir(t.TempDir())
			noError(t, os.CopyFS(".", os.DirFS(files)))
			for _, block := range p.blocks["console"] { // for the files that they write
				replayConsole(t, block, func(string, string) {})
			}
			for _, block := range p.blocks["sql"] {
				mustRun(t, "mrql", "-e", block)
			}
			for _, shell := range []string{"bash", "zsh", "fish"} {
				for _, block := range p.blocks[shell] {
					mustRun(t, shell, "-c", block)
				}
			}
			for _, block := range p.blocks["sh"] {
				runCommands(t, block)
			}
		})
	}
}

func runCommands(t *testing.T, block string) {
	if strings.HasPrefix(block, "#!") {
		noError(t, os.WriteFile("script", []byte(block), 0o777))
		mustRun(t, "./script")
		return
	}
	for block != "" {
		command := promptedCommand.FindStringSubmatch("$ " + block)[1]
		if block = block[len(command)+1:]; !notOfMrql.MatchString(command) {
			mustRun(t, "bash", "-o", "pipefail", "-c", command)
		}
	}
}

// mustRun interrupts a command that has no end once it has printed something or written a page.
func mustRun(t *testing.T, program string, args ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	printed, err := os.Create(filepath.Join(t.TempDir(), "printed"))
	noError(t, err)
	defer func() { _ = printed.Close() }()
	var said strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = printed, &said, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
	pages := len(matching(t, "*.html"))
	noError(t, cmd.Start())
	hasAnswered := false
	if len(args) > 0 && endless.MatchString(args[len(args)-1]) {
		for ; !hasAnswered && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			hasAnswered = readText(t, printed.Name()) != "" || len(matching(t, "*.html")) > pages
		}
		cancel()
	}
	if err := cmd.Wait(); err != nil && !hasAnswered {
		t.Errorf("%s %s\n%v: %s", program, strings.Join(args, " "), err, &said)
	}
}
