package prefabfile

import (
	"log/slog"
	"sort"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A Source is the decoded text of a file. It is safe for concurrent use.
type Source struct {
	Filename string
	Text     string

	indexOnce sync.Once
	marks     []mark // one every markStep bytes, so that Locate is quick in a huge line
}

type mark struct{ offset, line, column int }

const (
	markStep     = 1024
	excerptReach = 100 // characters shown on each side of the caret
)

// advance moves m to a later offset of text.
func (m mark) advance(text string, offset int) mark {
	between := text[m.offset:offset]
	if last := strings.LastIndexByte(between, '\n'); last >= 0 {
		m.line, m.column = m.line+strings.Count(between, "\n"), 1
		between = between[last+1:]
	}
	return mark{offset, m.line, m.column + utf8.RuneCountInString(between)}
}

// Locate returns the line and column of a byte offset. Both count from 1, and
// columns count characters.
func (s *Source) Locate(offset int) (line, column int) {
	s.indexOnce.Do(func() {
		m := mark{0, 1, 1}
		s.marks = append(s.marks, m)
		for at := markStep; at < len(s.Text); at += markStep {
			for !utf8.RuneStart(s.Text[at]) {
				at--
			}
			m = m.advance(s.Text, at)
			s.marks = append(s.marks, m)
		}
	})
	after := sort.Search(len(s.marks), func(i int) bool { return s.marks[i].offset > offset })
	m := s.marks[after-1].advance(s.Text, offset)
	return m.line, m.column
}

// An Excerpt is two indented lines: one from a file, cut if it is long, and a
// caret under a place in it.
type Excerpt string

// LogValue leaves the caret out, since a log record is a single line.
func (e Excerpt) LogValue() slog.Value {
	line, _, _ := strings.Cut(string(e), "\n")
	return slog.StringValue(strings.TrimSpace(line))
}

// Excerpt shows the place at a byte offset. For a blank line it returns "".
func (s *Source) Excerpt(offset int) Excerpt {
	from, to := offset, offset
	for n := 0; n < excerptReach && from > 0 && s.Text[from-1] != '\n'; n++ {
		_, size := utf8.DecodeLastRuneInString(s.Text[:from])
		from -= size
	}
	for n := 0; n < excerptReach && to < len(s.Text) && s.Text[to] != '\n'; n++ {
		_, size := utf8.DecodeRuneInString(s.Text[to:])
		to += size
	}
	before, after := visible(s.Text[from:offset]), visible(s.Text[offset:to])
	if strings.TrimSpace(before+after) == "" {
		return ""
	}
	if from > 0 && s.Text[from-1] != '\n' {
		before = "…" + before
	}
	if to < len(s.Text) && s.Text[to] != '\n' {
		after += "…"
	}
	return Excerpt("    " + before + after + "\n    " + strings.Repeat(" ", width(before)) + "^")
}

// visible blanks tabs, and whatever else would move a terminal's cursor.
func visible(s string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, s)
}

// width estimates how many terminal cells s takes.
func width(s string) int {
	cells := 0
	for _, r := range s {
		switch {
		case unicode.Is(unicode.Mn, r):
		case r >= 0x2e80 && r <= 0xd7a3, r >= 0xff01 && r <= 0xff60, r >= 0x1f300 && r <= 0x3fffd:
			cells += 2
		default:
			cells++
		}
	}
	return cells
}
