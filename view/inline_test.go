package view_test

import (
	"go/build"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// When the compiler stops inlining a fast path, everything still works at a
// fraction of the speed. So this lists the calls that are left in each.
func TestFastPathsAreInlined(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("there are no processes, so the compiler cannot be run")
	}
	run := func(args ...string) string {
		out, err := exec.Command("go", args...).CombinedOutput()
		if err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, out)
		}
		return string(out)
	}
	// Inlining hardly depends on the target, but how a call is listed does.
	t.Setenv("GOARCH", "amd64")
	t.Setenv("GOOS", "linux")
	program := filepath.Join(t.TempDir(), "inlined.exe")
	run("build", "-o", program, "./testdata/inlined")

	loop := []string{"close", "Next", "NextRows", "Open"}
	call, typeArguments := regexp.MustCompile(`\sCALL ([^\t\n]+)`), regexp.MustCompile(`\[.*\]`)
	paths := map[string][]string{
		"rows": loop, "rows8": loop, "each": loop, "chunks": loop,
		"get": {"Find"}, "getByType": {"findByKey"}, "has": {"hasAny"}, "hasByType": {"hasByKeyAny"},
		"set": {"set"}, "resource": {"findResource"}, "viewGet": {"Find", "hasAny"}, "children": {"findDisplaced", "settle"},
	}
	if slices.Contains(build.Default.ReleaseTags, "go1.27") {
		paths["getMethod"], paths["hasMethod"], paths["setMethod"] = paths["getByType"], paths["hasByType"], paths["set"]
	}
	for function, allowed := range paths {
		calls := 0
		for _, m := range call.FindAllStringSubmatch(run("tool", "objdump", "-s", `^main\.`+function+"$", program), -1) {
			name := typeArguments.ReplaceAllString(m[1], "")
			name = strings.TrimSuffix(name[strings.LastIndex(name, ".")+1:], "(SB)")
			switch {
			case strings.HasPrefix(m[1], "runtime."):
			case slices.Contains(allowed, name):
				calls++
			default:
				t.Errorf("%s calls %s", function, m[1])
			}
		}
		if calls == 0 {
			t.Errorf("%s does not make the calls of its slow path", function)
		}
	}
}
