package inspect_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A browser is one page of headless Chromium, driven through the DevTools
// protocol: JSON messages, each ended by a zero byte, on descriptors 3 and 4.
type browser struct {
	t        *testing.T
	commands *os.File
	replies  *os.File
	reader   *bufio.Reader
	session  string
	lastID   int

	requested []string // every URL that the page asked for
	problems  []string // uncaught exceptions, and what the browser refused to do
}

type object = map[string]any

func openBrowser(t *testing.T) *browser {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("the page is not tested: there is no chromium on PATH")
	}
	if runtime.GOOS == "windows" {
		t.Skip("the page is not tested: on Windows, package exec cannot hand Chromium its pipes")
	}
	// Chromium's helpers may still be writing when it exits, which t.TempDir would report.
	profile, err := os.MkdirTemp("", "muster-chromium")
	must(t, err)
	args := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + profile, "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // as root it does not start otherwise
	}
	theirIn, commands, err := os.Pipe()
	must(t, err)
	replies, theirOut, err := os.Pipe()
	must(t, err)
	cmd := exec.Command(program, append(args, "about:blank")...)
	cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	must(t, cmd.Start(), theirIn.Close(), theirOut.Close())
	t.Cleanup(func() {
		_ = commands.Close() // which tells it to exit
		kill := time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() })
		defer kill.Stop()
		_, _, _ = cmd.Wait(), replies.Close(), os.RemoveAll(profile)
	})

	b := &browser{t: t, commands: commands, replies: replies, reader: bufio.NewReader(replies)}
	target := b.send("Target.createTarget", object{"url": "about:blank"})["targetId"]
	b.session = fmt.Sprint(b.send("Target.attachToTarget", object{"targetId": target, "flatten": true})["sessionId"])
	for _, domain := range []string{"Runtime", "Network", "Log"} {
		b.send(domain+".enable", nil)
	}
	b.send("Emulation.setFocusEmulationEnabled", object{"enabled": true})
	b.send("Emulation.setDeviceMetricsOverride", object{"width": 1280, "height": 900, "deviceScaleFactor": 1, "mobile": false})
	return b
}

// send runs a command, and takes note of the events that come before its result.
func (b *browser) send(method string, params object) object {
	b.t.Helper()
	b.lastID++
	command, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  object `json:"params,omitempty"`
		Session string `json:"sessionId,omitempty"`
	}{b.lastID, method, params, b.session})
	must(b.t, err, b.replies.SetReadDeadline(time.Now().Add(2*patience)))
	_, err = b.commands.Write(append(command, 0))
	must(b.t, err)
	for {
		text, err := b.reader.ReadBytes(0)
		if err != nil {
			b.t.Fatalf("Chromium did not answer %s: %v", method, err)
		}
		var m struct {
			ID            int
			Method        string
			Result, Error object
			Params        struct {
				Request struct{ URL string }
				Entry   struct{ Source string }
			}
		}
		must(b.t, json.Unmarshal(text[:len(text)-1], &m))
		switch {
		case m.ID == b.lastID && m.Error != nil:
			b.t.Fatalf("%s: %v", method, m.Error)
		case m.ID == b.lastID:
			return m.Result
		case m.Method == "Network.requestWillBeSent":
			b.requested = append(b.requested, m.Params.Request.URL)
		case m.Method == "Runtime.exceptionThrown", m.Method == "Log.entryAdded" && m.Params.Entry.Source == "security":
			b.problems = append(b.problems, string(text))
		}
	}
}

func (b *browser) visit(url string) {
	b.t.Helper()
	b.send("Page.navigate", object{"url": url})
}

// waitFor returns the value of a JavaScript expression, once that is truthy.
func (b *browser) waitFor(expression string) any {
	b.t.Helper()
	evaluate := func(js string) any {
		result, _ := b.send("Runtime.evaluate", object{"expression": js, "returnByValue": true})["result"].(object)
		return result["value"]
	}
	for start := time.Now(); time.Since(start) < patience; time.Sleep(20 * time.Millisecond) {
		if v := evaluate("(" + expression + ") || undefined"); v != nil {
			return v
		}
	}
	b.t.Fatalf("never true: %s\nproblems: %q\nthe page says:\n%s", expression, b.problems, evaluate("document.body.innerText.replaceAll(/\\s+/g, ' ')"))
	return nil
}

// find is the expression for the first visible element that matches a selector
// and contains a text.
func find(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%s)].find(e => e.checkVisibility() && e.textContent.includes(%s))",
		strconv.Quote(selector), strconv.Quote(text))
}

func (b *browser) see(selector, text string) {
	b.t.Helper()
	b.waitFor("!!" + find(selector, text))
}

func (b *browser) miss(selector, text string) {
	b.t.Helper()
	b.waitFor("!" + find(selector, text))
}

// click presses the mouse on the middle of an element.
func (b *browser) click(selector, text string) {
	b.t.Helper()
	at, _ := b.waitFor(`(e => {
		if (!e || e.disabled) return;
		e.scrollIntoView({block: 'nearest'});
		const r = e.getBoundingClientRect();
		return {x: r.x + r.width / 2, y: r.y + r.height / 2};
	})(` + find(selector, text) + ")").(object)
	for _, event := range []string{"mousePressed", "mouseReleased"} {
		b.send("Input.dispatchMouseEvent", object{"type": event, "x": at["x"], "y": at["y"], "button": "left", "clickCount": 1})
	}
}

// fill replaces the text of an input, and presses Enter if that ends in a newline.
func (b *browser) fill(selector, text string) {
	b.t.Helper()
	b.waitFor("(e => e && (e.focus(), e.select(), true))(" + find(selector, "") + ")")
	b.press("Backspace", 8)
	text, enter := strings.CutSuffix(text, "\n")
	b.send("Input.insertText", object{"text": text})
	if enter {
		b.press("Enter", '\r')
	}
}

// choose picks an option of a select by its text.
func (b *browser) choose(selector, text string) {
	b.t.Helper()
	b.waitFor(fmt.Sprintf(`(e => {
		const option = e && [...e.options].find(o => o.text === %q);
		return option && (option.selected = true) && e.dispatchEvent(new Event('change'));
	})(%s)`, text, find(selector, "")))
}

// run evaluates a JavaScript expression once.
func (b *browser) run(expression string) {
	b.t.Helper()
	b.waitFor("(" + expression + "), true")
}

func (b *browser) seeFocus(selector string) {
	b.t.Helper()
	b.waitFor(fmt.Sprintf("document.activeElement.matches(%q)", selector))
}

func (b *browser) press(key string, code rune) {
	b.t.Helper()
	b.pressWith(0, key, code)
}

// These are the protocol's numbers for modifier keys.
const (
	ctrl  = 2
	shift = 8
)

func (b *browser) pressWith(modifiers int, key string, code rune) {
	b.t.Helper()
	for _, event := range []string{"keyDown", "keyUp"} {
		params := object{"type": event, "key": key, "windowsVirtualKeyCode": code, "modifiers": modifiers}
		if code == '\r' {
			params["text"] = "\r"
		}
		b.send("Input.dispatchKeyEvent", params)
	}
}
