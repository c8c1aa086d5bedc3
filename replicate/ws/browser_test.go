//go:build unix

package ws_test

import (
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/muster/muster/replicate/ws"
)

const page = `<!doctype html><script src="wasm_exec.js"></script><script>
const go = new Go();
WebAssembly.instantiateStreaming(fetch("client.wasm"), go.importObject).then(r => go.run(r.instance));
</script>`

func TestBrowser(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("the browser is not tested under -short, or without chromium on PATH")
	}
	config := ws.Config[string]{Admit: func(req *http.Request) (string, error) {
		if name, _ := admitByName(req); name == "stranger" {
			return "", errors.New("wrong password")
		}
		return admitByName(req)
	}}
	r := newRig(t, config)
	servePage(t, r.mux)
	reports := make(chan string, 3)
	r.mux.HandleFunc("/report", func(_ http.ResponseWriter, req *http.Request) { reports <- req.FormValue("text") })
	wantReport := func(want string) {
		t.Helper()
		r.until(want, func() bool { return len(reports) > 0 })
		if got := <-reports; !strings.HasPrefix(got, "true ") || !strings.Contains(got, want) {
			t.Fatalf("the page reports %q, want %q", got, want)
		}
	}
	wantInput := func(want string) {
		t.Helper()
		r.until(want, func() bool { return slices.Contains(r.notes, want) })
	}
	openPage(t, chromium, r.http.URL)

	wantReport("refused: wrong password")
	wantInput("3 entities")
	r.handler.Close()
	r.start(config)
	r.spawn(5000)
	wantInput("5003 entities")
	r.closeClients()
	r.handler.Send()
	r.left = nil
	wantReport("kicked")
	wantReport("closed")
	must(t, r.firstLeave())
}

// servePage builds the client under testdata, and serves it.
func servePage(t *testing.T, mux *http.ServeMux) {
	client := filepath.Join(t.TempDir(), "client.wasm")
	build := exec.Command("go", "build", "-o", client, "./testdata/browser")
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	must(t, err)
	loader := filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js")
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) })
	mux.HandleFunc("/client.wasm", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, client) })
	mux.HandleFunc("/wasm_exec.js", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, loader) })
}

// openPage shows a URL in headless Chromium until the test ends.
func openPage(t *testing.T, chromium, url string) {
	// Chromium's helpers may still be writing when it exits, which t.TempDir would report.
	profile, err := os.MkdirTemp("", "muster-chromium")
	must(t, err)
	args := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + profile, "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // As root it does not start otherwise.
	}
	// Nothing is said on the pipes. Chromium exits when they close, so also if the test is killed.
	theirIn, commands, err := os.Pipe()
	must(t, err)
	replies, theirOut, err := os.Pipe()
	must(t, err)
	cmd := exec.Command(chromium, append(args, url)...)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirIn, theirOut}, &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start(), theirIn.Close(), theirOut.Close())
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_, _, _, _ = cmd.Wait(), commands.Close(), replies.Close(), os.RemoveAll(profile)
	})
}
