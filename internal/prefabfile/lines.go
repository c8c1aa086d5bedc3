package prefabfile

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/muster/muster/internal/literal"
)

// lineEnd returns the offset of the end of the line that holds an offset.
func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(text)
}

func isComment(line string) bool {
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//")
}

func startsWithKey(line string) bool {
	key, _, ok := strings.Cut(line, "=")
	key, _ = literal.Trim(key)
	return ok && slices.Contains(keys, strings.ToLower(key))
}

// runOn returns the parameters of a line, with the further lines of any list whose
// [ ends one. Their comments become spaces, so that every offset stays right.
//
// Text can end in [ too. So the line stays as it is unless the list is closed
// before the next line with a key.
func (p *parser) runOn(params Token) Token {
	if params.Offset < p.unclosedUpTo || !strings.Contains(params.Text, "[") {
		return params
	}
	text := p.file.Text
	x := lexer{text: text[:lineEnd(text, params.Offset)], pos: params.Offset}
	var joined []byte
	for start := params.Offset; ; {
		code := start
		if line, _ := literal.Trim(x.text[start:]); joined == nil || !isComment(line) {
			code = x.skipLine(joined == nil)
		}
		if x.unclosed > 0 || x.tooDeep > 0 || joined == nil && !opensList(text[start:code]) {
			break
		}
		joined = append(append(joined, text[start:code]...), strings.Repeat(" ", len(x.text)-code)...)
		if x.depth == 0 {
			p.next = len(x.text) + 1
			return Token{string(joined), params.Offset}
		}
		if start = len(x.text) + 1; start > len(text) {
			break
		}
		joined, x.text, x.pos = append(joined, '\n'), text[:lineEnd(text, start)], start
		if x.parens == 0 && startsWithKey(x.text[start:]) {
			break
		}
	}
	if joined != nil && (x.unclosed > 0 || x.tooDeep > 0) { // These are errors, which eachParam reports.
		p.next = len(x.text) + 1
		return Token{string(joined) + x.text[params.Offset+len(joined):], params.Offset}
	}
	p.unclosedUpTo = max(p.unclosedUpTo, params.Offset+len(joined))
	return params
}

// skipLine reads to the end of x's text, and returns where its comment starts, or
// that end. On the first line a slash may start a further parameter.
func (x *lexer) skipLine(first bool) int {
	for {
		at, startsValue := x.slash()
		switch {
		case at == len(x.text):
			return at
		case commentAt(x.text, at):
			x.last = x.beforeSlash
			return at
		case first && separates(x.text, at, startsValue):
			x.depth, x.parens = 0, 0
		}
	}
}

// opensList reports whether some parameters end in a [ where a value starts.
func opensList(params string) bool {
	before, ok := strings.CutSuffix(strings.TrimRightFunc(params, literal.IsSpace), "[")
	last, size := utf8.DecodeLastRuneInString(strings.TrimRightFunc(before, literal.IsSpace))
	return ok && (size == 0 || startsValue(last))
}
