package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestPausingAndRewindingInTheInspectorChangeNothing(t *testing.T) {
	t.Setenv(tokenVariable, "")
	size := []string{"-entities", "100", "-frames", "45"}
	output, stdout := io.Pipe()
	go func() {
		stdout.CloseWithError(run(t.Context(), short(append(size, "-inspect", ":0")...), stdout, io.Discard))
	}()
	lines := bufio.NewReader(output)
	first, err := lines.ReadString('\n')
	must(t, err)
	address := strings.TrimSpace(strings.TrimPrefix(first, "inspector: "))
	for _, call := range [][2]string{
		{"pause", `{"on": true}`}, {"step", `{}`}, {"step", `{}`}, {"step", `{}`}, {"rewind", `{"frame": 2}`}, {"pause", `{"on": false}`},
	} {
		time.Sleep(2 * frameTime)
		reply, err := http.Post(address+"api/"+call[0], "application/json", strings.NewReader(call[1]))
		must(t, err)
		must(t, reply.Body.Close())
		if reply.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s", call[0], reply.Status)
		}
	}
	report, err := io.ReadAll(lines)
	must(t, err)
	if want := checksumOf(t, size...); !strings.Contains(string(report), want) {
		t.Errorf("no %q in:\n%s", want, report)
	}
}

func TestInspectorBeyondLoopbackNeedsAToken(t *testing.T) {
	t.Setenv(tokenVariable, "")
	ctx, stop := context.WithCancel(t.Context())
	stop()
	err := run(ctx, short("-inspect", "0.0.0.0:0"), io.Discard, io.Discard)
	if err == nil || !strings.Contains(err.Error(), "needs a token") || !strings.Contains(err.Error(), tokenVariable) {
		t.Errorf("got %v", err)
	}
}
