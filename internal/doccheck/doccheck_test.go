package doccheck

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

var root = os.DirFS("../..")

// read returns the text of each file whose path passes keep.
func read(t *testing.T, keep func(name string) bool) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(root, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && name != "." && strings.HasPrefix(d.Name(), "."):
			return fs.SkipDir
		case d.IsDir() || !keep(name):
			return nil
		}
		text, err := fs.ReadFile(root, name)
		files[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	return files
}

func pages(t *testing.T) map[string]string {
	return read(t, func(name string) bool { return path.Ext(name) == ".md" })
}

func squeeze(code string) string { return strings.Join(strings.Fields(code), " ") }

func TestSnippetsComeFromExamples(t *testing.T) {
	var examples strings.Builder
	for _, code := range read(t, func(name string) bool {
		return path.Ext(name) == ".go" && (strings.Contains(name, "example") || strings.HasPrefix(name, "cmd/"))
	}) {
		examples.WriteString(squeeze(code))
	}
	block := regexp.MustCompile("(?s)```go\n(.*?)```")
	for name, text := range pages(t) {
		for _, m := range block.FindAllStringSubmatch(text, -1) {
			if !strings.Contains(examples.String(), squeeze(m[1])) {
				t.Errorf("%s has a snippet that no example has:\n%s", name, m[1])
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for name, text := range all {
		for _, m := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			target := name
			if m[1] != "" {
				target = path.Join(path.Dir(name), m[1])
			}
			if _, err := fs.Stat(root, target); err != nil || m[2] != "" && !hasAnchor(all[target], m[2]) {
				t.Errorf("%s has a broken link %s", name, m[0][1:])
			}
		}
	}
}

func hasAnchor(text, anchor string) bool {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, m := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(text, -1) {
		if strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}
