package report

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/mrql/mrql/internal/testing/testenv"
)

// A browser is one tab of headless Chromium, driven by its DevTools protocol over a pair of pipes.
type browser struct {
	t       *testing.T
	in, out *os.File
	replies *bufio.Reader
	session string
	calls   int
}

type object = map[string]any

func startBrowser(t *testing.T) *browser {
	if !testenv.Long() {
		t.Skip("starting a browser is slow")
	}
	profile, err := os.MkdirTemp("", "chromium")
	noError(t, err)
	command := exec.Command(testenv.Program(t, "chromium"), "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile, "--disable-gpu", "--disable-quic",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars",
		"--host-resolver-rules=MAP * ~NOTFOUND")
	if os.Geteuid() == 0 { // it refuses to start otherwise
		command.Args = append(command.Args, "--no-sandbox")
	}
	b := &browser{t: t}
	theirIn, in, err := os.Pipe()
	noError(t, err)
	out, theirOut, err := os.Pipe()
	noError(t, err)
	b.in, b.out, b.replies, command.ExtraFiles = in, out, bufio.NewReader(out), []*os.File{theirIn, theirOut}
	noError(t, command.Start())
	_, _ = theirIn.Close(), theirOut.Close()
	t.Cleanup(func() {
		_, _ = in.Close(), out.Close() // which asks it to end
		defer time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() }).Stop()
		_ = command.Wait()
		_ = os.RemoveAll(profile) // its other processes may still be writing there
	})
	target := b.call("Target.createTarget", object{"url": "about:blank"})["targetId"]
	b.session = b.call("Target.attachToTarget", object{"targetId": target, "flatten": true})["sessionId"].(string)
	return b
}

func (b *browser) call(method string, params object) object {
	b.t.Helper()
	b.calls++
	request := object{"id": b.calls, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	text, err := json.Marshal(request)
	noError(b.t, err)
	_, err = b.in.Write(append(text, 0))
	noError(b.t, err)
	noError(b.t, b.out.SetReadDeadline(time.Now().Add(5*time.Minute)))
	for {
		text, err := b.replies.ReadBytes(0)
		noError(b.t, err)
		var reply struct {
			ID            int
			Result, Error object
		}
		if noError(b.t, json.Unmarshal(text[:len(text)-1], &reply)); reply.Error != nil || reply.Result["exceptionDetails"] != nil {
			b.t.Fatalf("%s gives %s", method, text)
		}
		if reply.ID == b.calls {
			return reply.Result
		}
	}
}

func (b *browser) open(page string) {
	frame := b.call("Page.getFrameTree", object{})["frameTree"].(object)["frame"].(object)["id"]
	b.call("Page.setDocumentContent", object{"frameId": frame, "html": page})
}

func (b *browser) resize(width int) {
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false})
}

func (b *browser) emulate(media, scheme string) {
	b.call("Emulation.setEmulatedMedia", object{"media": media, "features": []object{{"name": "prefers-color-scheme", "value": scheme}}})
}

func (b *browser) evaluate(script string) any {
	b.t.Helper()
	return b.call("Runtime.evaluate", object{"expression": script, "returnByValue": true})["result"].(object)["value"]
}
