package prefabfile

import (
	"strings"
	"unicode"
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
	text     string
	pos      int
	last     rune // the last character that was no space; 0 at the start
	depth    int  // open brackets
	tooDeep  int  // 1 + the position of the first bracket past the limit, or 0
	unclosed int  // 1 + the position of a quote that is never closed, or 0
}

// slash returns the position of the next slash, or len(text), and whether it
// stands where a value starts.
func (x *lexer) slash() (at int, startsValue bool) {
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
			return at, before == 0 || before == '='
		case r == '[' || r == '(':
			if x.depth++; x.depth > literal.MaxDepth && x.tooDeep == 0 {
				x.tooDeep = at + 1
			}
		case r == ']' || r == ')':
			x.depth = max(x.depth-1, 0)
		case literal.IsQuote(r) && strings.ContainsRune("\x00/=,[(", before):
			if n := literal.QuoteLen(x.text[at:]); n > 0 {
				x.pos = at + n
			} else {
				x.unclosed, x.pos = at+1, len(x.text)
			}
		}
	}
	return len(x.text), false
}

// CutField splits a parameter of the form field=value or field.sub=value.
func CutField(param Token) (field, value Token, named bool) {
	end, stepStart := 0, true
	for _, r := range param.Text {
		letter := r == '_' || unicode.IsLetter(r)
		if !letter && (stepStart || r != '.' && !unicode.IsDigit(r)) {
			break
		}
		end, stepStart = end+utf8.RuneLen(r), r == '.'
	}
	rest := param.from(end).trim()
	if stepStart || !strings.HasPrefix(rest.Text, "=") {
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
