package prefabfile

import (
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzParse checks that no input panics or takes memory out of proportion, and
// that every token and problem lies where it claims to.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"name = A\ncategory = B // c\nextends = C\nwithout = D\n",
		"\ufeffNAME=\"a \"\"b\"\"\"\r\ncomponent = T: 1,2,3/(4 5 6) / a.b=[[1],[\"x / y\"]] /\r",
		"name = A\nchild = “B: c”: T.p0=1/N.p0=a/b // c\n# d\ncomponent = M: /a / / b",
		"\xff\xfen\x00a\x00m\x00e\x00=\x00=\xd8\x00\xde", "\xfe\xff\x00n", "name = caf\xe9",
		"name=A\ncomponent=L:" + strings.Repeat("[", 65),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		file, problems := Parse("f", data)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20+100*uint64(len(data)) {
			t.Fatalf("%d bytes allocated for %d of input", used, len(data))
		}
		if !utf8.ValidString(file.Text) || !problems.Failed() && file.Name.Text == "" {
			t.Fatalf("accepted %q with name %q", file.Text, file.Name.Text)
		}
		for _, p := range problems.List {
			line, column := file.Locate(p.Offset)
			head := file.Text[:p.Offset]
			if line != 1+strings.Count(head, "\n") || column != 1+utf8.RuneCountInString(head[strings.LastIndex(head, "\n")+1:]) {
				t.Fatalf("offset %d located at %d:%d", p.Offset, line, column)
			}
			if excerpt := file.Excerpt(p.Offset); len(excerpt) > 2000 || !utf8.ValidString(string(excerpt)) {
				t.Fatalf("excerpt %q", excerpt)
			}
		}
		for _, line := range append(file.Components, file.Children...) {
			for param := range line.Params {
				_, named, _ := CutField(param)
				_, override, _ := CutOverride(param)
				value, rest, _ := CutValue(param, len(data)%2 == 0)
				for _, token := range []Token{param, named, override, value, rest} {
					if !strings.HasPrefix(file.Text[token.Offset:], token.Text) {
						t.Fatalf("token %q is not at offset %d", token.Text, token.Offset)
					}
				}
			}
		}
	})
}
