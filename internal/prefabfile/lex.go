package prefabfile

import (
	"strings"
	"unicode/utf8"

	"github.com/muster/muster/internal/literal"
)

// A Token is a piece of a [Source] and its byte offset there.
type Token struct {
	Text   string
	Offset int
}

func (t Token) from(i int) Token { return Token{t.Text[i:], t.Offset + i} }
func (t Token) upTo(i int) Token { return Token{t.Text[:i], t.Offset} }

func (t Token) trim() Token {
	text, skipped := literal.Trim(t.Text)
	return Token{text, t.Offset + skipped}
}

func spaceBefore(s string, i int) bool {
	r, _ := utf8.DecodeLastRuneInString(s[:i])
	return literal.IsSpace(r)
}

func spaceAt(s string, i int) bool {
	r, _ := utf8.DecodeRuneInString(s[i:])
	return literal.IsSpace(r)
}

// commentAt reports whether a trailing comment starts at s[i].
func commentAt(s string, i int) bool {
	return strings.HasPrefix(s[i:], "//") && spaceBefore(s, i)
}

// blank reports whether s holds nothing but spaces and a comment.
func blank(s string) bool {
	rest := strings.TrimLeftFunc(s, literal.IsSpace)
	return rest == "" || commentAt(s, len(s)-len(rest))
}

// A lexer finds the slashes of a parameter list that are outside quotes. A
// quote counts only where a value can start, so the one in 5" gun is text.
type lexer struct {
	text        string
	pos         int
	last        rune // the last character that was no space; 0 at the start
	beforeSlash rune // what last was before the latest slash
	depth       int  // open brackets
	parens      int  // those of them that are round
	tooDeep     int  // 1 + the position of the first bracket past the limit, or 0
	unclosed    int  // 1 + the position of a quote that is never closed, or 0
}

// slash returns the position of the next slash, or len(text), and whether it
// stands where a value starts.
func (x *lexer) slash() (at int, isStart bool) {
	for x.pos < len(x.text) {
		at = x.pos
		r, size := utf8.DecodeRuneInString(x.text[at:])
		x.pos += size
		if literal.IsSpace(r) {
			continue
		}
		before := x.last
		x.last = r
		switch {
		case r == '/':
			x.beforeSlash = before
			return at, before == 0 || before == '='
		case r == '@' && (startsValue(before) || before == '>' || before == '→'):
			x.skipRef(at)
		case r == '[' || r == '(':
			x.parens += count(r == '(')
			if x.depth++; x.depth > literal.MaxDepth && x.tooDeep == 0 {
				x.tooDeep = at + 1
			}
		case r == ']' || r == ')':
			x.depth, x.parens = max(x.depth-1, 0), max(x.parens-count(r == ')'), 0)
		case literal.IsQuote(r) && startsValue(before):
			if n := literal.QuoteLen(x.text[at:]); n > 0 {
				x.pos = at + n
			} else {
				x.unclosed, x.pos = at+1, len(x.text)
			}
		}
	}
	return len(x.text), false
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// startsValue reports whether a value can start after a character.
func startsValue(before rune) bool { return strings.ContainsRune("\x00/=,[(", before) }

// skipRef moves past a reference, with its quoted names. Text can start with @
// too, so a slash with a space beside it keeps its meaning even inside those.
func (x *lexer) skipRef(at int) {
	ref := x.text[at:][:literal.RefLen(x.text[at:])]
	for i := range len(ref) {
		if ref[i] == '\n' || ref[i] == '/' && (spaceBefore(ref, i) || spaceAt(ref, i+1)) {
			return
		}
	}
	x.pos = at + len(ref)
}

// CutEnds splits the start of a link line, @A -> @B, from what follows it after a slash.
func CutEnds(param Token) (source, target, rest Token, ok bool) {
	source = param.upTo(literal.RefLen(param.Text))
	rest = param.from(len(source.Text)).trim()
	for _, arrow := range [...]string{"->", "→", "–>", "−>", "—>"} {
		if source.Text != "" && strings.HasPrefix(rest.Text, arrow) {
			target, rest, _ = CutValue(rest.from(len(arrow)).trim(), false)
			return source, target.trim(), rest, true
		}
	}
	return source, Token{}, rest, false
}

// CutAddition splits a parameter of a child line that is only +Type from what
// follows it after a slash.
func CutAddition(param Token) (name, rest Token, ok bool) {
	if _, _, named := CutOverride(param); named || !strings.HasPrefix(param.Text, "+") {
		return Token{}, param, false
	}
	name, rest, _ = CutValue(param, false)
	return name.trim(), rest, true
}

// CutField splits a parameter of the form field=value or field.sub=value.
func CutField(param Token) (field, value Token, named bool) {
	end := literal.NameLen(param.Text)
	rest := param.from(end).trim()
	if end == 0 || !strings.HasPrefix(rest.Text, "=") {
		return Token{}, param, false
	}
	return param.upTo(end), rest.from(1).trim(), true
}

// CutOverride splits a parameter of a child line, Type.field=value. It is wider
// than [CutField] because a type's name need not be an identifier.
func CutOverride(param Token) (key, value Token, named bool) {
	i := strings.IndexAny(param.Text, `=/"`)
	if i <= 0 || param.Text[i] != '=' {
		return Token{}, param, false
	}
	return param.upTo(i).trim(), param.from(i + 1).trim(), true
}

// CutValue ends a value at its first slash outside quotes and brackets, and
// returns what follows. Such slashes have no space beside them, or the parser
// would have cut there, so in text they end the value only after its closing quote.
func CutValue(t Token, isText bool) (value, rest Token, found bool) {
	if isText && literal.QuoteLen(t.Text) == 0 {
		return t, Token{}, false
	}
	x := lexer{text: t.Text}
	for {
		at, _ := x.slash()
		if at == len(t.Text) {
			return t, Token{}, false
		}
		if x.depth == 0 {
			return t.upTo(at), t.from(at + 1), true
		}
	}
}
