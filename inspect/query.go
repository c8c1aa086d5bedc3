package inspect

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/muster/muster/internal/literal"
)

// maxTokens bounds both the nesting of a query and the work for each entity.
const maxTokens = 128

// A test reports whether the live entity in a slot matches. Queries from the
// page are not views, since a World keeps a record of each view for good, and a
// loop over one cannot stay open between frames.
type test func(slot uint32) bool

// A token is an operator, or with op 0 the name of a type.
type token struct {
	op   rune // one of , | & ! ( )
	text string
}

var operatorWords = map[string]rune{"AND": '&', "OR": '|', "NOT": '!'}

const operatorMarks = ",|&!()"

func tokenize(query string) ([]token, error) {
	var tokens []token
	for rest, _ := literal.Trim(query); rest != ""; rest, _ = literal.Trim(rest) {
		if len(tokens) == maxTokens {
			return nil, fmt.Errorf("the query is over the limit of %d names and operators", maxTokens)
		}
		first, size := utf8.DecodeRuneInString(rest)
		var t token
		switch {
		case strings.HasPrefix(rest, "&&"), strings.HasPrefix(rest, "||"):
			t, size = token{first, rest[:2]}, 2
		case strings.ContainsRune(operatorMarks, first):
			t = token{first, rest[:size]}
		case first == '-' || first == '−':
			t = token{'!', rest[:size]}
		case literal.IsQuote(first):
			if size = literal.QuoteLen(rest); size < 0 {
				return nil, errors.New("a quote is not closed")
			}
			t.text, _ = literal.Unquote(rest[:size])
		default:
			size = strings.IndexFunc(rest+" ", func(r rune) bool { return literal.IsSpace(r) || strings.ContainsRune(operatorMarks, r) })
			t = token{operatorWords[strings.ToUpper(rest[:size])], rest[:size]}
		}
		tokens, rest = append(tokens, t), rest[size:]
	}
	return tokens, nil
}

// A parser reads this grammar, in which a comma is the loosest AND:
//
//	query  = either { "," either } [ "," ]
//	either = both { OR both }
//	both   = term { [AND] term }
//	term   = NOT term | "(" query ")" | type
type parser struct {
	game   *game
	tokens []token
	err    error // the first
}

// compile returns the test for a query, or nil for an empty one.
func (g *game) compile(tokens []token) (test, error) {
	if len(tokens) == 0 {
		return nil, nil
	}
	p := parser{game: g, tokens: tokens}
	t := p.query()
	if len(p.tokens) > 0 {
		p.fail("there is a ) with no (")
	}
	return t, p.err
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	p.tokens = nil
}

func (p *parser) take(op rune) bool {
	if len(p.tokens) == 0 || p.tokens[0].op != op {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) atTerm() bool {
	return len(p.tokens) > 0 && slices.Contains([]rune{0, '!', '('}, p.tokens[0].op)
}

func and(a, b test) test { return func(slot uint32) bool { return a(slot) && b(slot) } }
func or(a, b test) test  { return func(slot uint32) bool { return a(slot) || b(slot) } }

func (p *parser) query() test {
	t := p.either()
	for p.take(',') && len(p.tokens) > 0 {
		t = and(t, p.either())
	}
	return t
}

func (p *parser) either() test {
	t := p.both()
	for p.take('|') {
		t = or(t, p.both())
	}
	return t
}

func (p *parser) both() test {
	t := p.term()
	for p.take('&') || p.atTerm() {
		t = and(t, p.term())
	}
	return t
}

func (p *parser) term() test {
	switch {
	case len(p.tokens) == 0:
		p.fail("the query ends where a component should be")
	case p.take('!'):
		t := p.term()
		return func(slot uint32) bool { return !t(slot) }
	case p.take('('):
		t := p.query()
		if !p.take(')') {
			p.fail("a ( is not closed")
		}
		return t
	case p.tokens[0].op != 0:
		p.fail("%s stands where a component should be", literal.Show(p.tokens[0].text))
	default:
		name := p.tokens[0].text
		p.take(0)
		t, err := p.game.typeNamed(queryTerms, name)
		if err != nil {
			p.fail("%w", err)
		}
		return func(slot uint32) bool { return t.At(slot) != nil }
	}
	return nil
}
