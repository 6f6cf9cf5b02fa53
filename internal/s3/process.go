package s3

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"time"

	"github.com/minio/minio-go/v7/pkg/credentials"
)

// keysFromProcess runs a profile's credential_process. The client's own way refuses a
// command without arguments, knows no quotes, cannot be cancelled, and hides a prompt.
func keysFromProcess(ctx context.Context, line string) (credentials.Value, error) {
	word, quoted := regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`), regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
	words := word.FindAllString(line, -1)
	for i := range words {
		words[i] = quoted.ReplaceAllString(words[i], "$1$2")
	}
	if len(words) == 0 {
		return credentials.Value{}, errors.New("its credential_process is blank")
	}
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Stderr, command.WaitDelay = os.Stderr, time.Second
	out, err := command.Output()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) { // an agent that it started may keep the pipe open
		return credentials.Value{}, fmt.Errorf("its credential_process failed: %w", err)
	}
	var keys credentials.Value
	// The decoder's message may quote a secret.
	if json.Unmarshal(out, &keys) != nil || keys.AccessKeyID == "" || keys.SecretAccessKey == "" {
		return credentials.Value{}, errors.New("its credential_process did not print JSON with AccessKeyId and SecretAccessKey")
	}
	return keys, nil
}
