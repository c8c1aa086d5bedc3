package prefabfile

import (
	"slices"
	"strings"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/suggest"
)

// A File is one parsed prefab. Its names are unquoted; an absent one is empty.
type File struct {
	Source
	Name, Category, Extends     Token
	Without                     []Token
	Components, Children, Links []Line
	Imported                    *Imported // It is nil for a file in the prefab format.
}

// Uses yields the names of the prefabs that the file extends or contains.
func (f *File) Uses(yield func(Token) bool) {
	if f.Extends.Text != "" && !yield(f.Extends) {
		return
	}
	for _, child := range f.Children {
		if !yield(child.Name) {
			return
		}
	}
}

// A Line is a component, child or link line.
type Line struct {
	Name Token
	List Token // the text after the colon
}

// Params yields the parameters, cut at the slashes that have a space beside
// them. Whether the other slashes separate depends on the fields' types: see
// [CutValue].
func (l Line) Params(yield func(Token) bool) { eachParam(l.List, new(Problems), yield) }

// Messages for mistakes that only some files reveal before their types are known.
const (
	EmptyParam      = "empty parameter; to skip a field, name the ones after it, as in field=value"
	PositionalLate  = "a positional parameter cannot follow a named one; write it as field=value"
	UnnamedOverride = "a child's parameters are overrides; write it as Type.field=value, or as +Type to add a component"
)

var keys = []string{"name", "category", "extends", "without", "component", "child", "link"}

// maxRemembered bounds the names that the parser keeps to find one given twice.
// Past it, repeated types and fields are still found when values are bound.
const maxRemembered = 1 << 14

type parser struct {
	file *File
	Problems
	seen         map[[2]string]int // a key and a folded type name, to the offset of its first use
	next         int               // The next line starts here.
	unclosedUpTo int               // A list that opened before this offset was not closed.
	unclosed     bool              // the current line has an open quote, which is reported
}

// Parse reads a prefab file and reports all its syntax problems. The File is
// never nil, but is complete only if there is no error among them.
func Parse(filename string, data []byte) (*File, Problems) {
	text, cause := Decode(data)
	p := parser{file: &File{Source: Source{Filename: filename, Text: text}}, seen: map[[2]string]int{}}
	if cause != "" {
		p.Errorf(len(text), "%s", cause)
		return p.file, p.Problems
	}
	p.file.reserve()
	for p.next <= len(text) {
		start := p.next
		p.next = lineEnd(text, start) + 1
		if p.line(Token{text[start : p.next-1], start}.trim()); p.Full(false) {
			return p.file, p.Problems
		}
	}
	if _, ok := p.seen[[2]string{"name"}]; !ok {
		p.Errorf(0, `the prefab has no name; add a line such as "name = Tank"`)
	}
	return p.file, p.Problems
}

// reserve sizes the lists of a large file, which would else be copied many times.
func (f *File) reserve() {
	if len(f.Text) < 1<<16 {
		return
	}
	var without, components, children int
	for line := range strings.SplitSeq(f.Text, "\n") {
		key, _, ok := strings.Cut(line, "=")
		switch key, _ = literal.Trim(key); {
		case !ok:
		case strings.EqualFold(key, "child"):
			children++
		case strings.EqualFold(key, "component"):
			components++
		case strings.EqualFold(key, "without"):
			without++
		}
	}
	f.Without, f.Components = make([]Token, 0, without), make([]Line, 0, components)
	f.Children = make([]Line, 0, min(children, MaxEntities))
}

func (p *parser) line(t Token) {
	if t.Text == "" || isComment(t.Text) {
		return
	}
	eq := strings.IndexByte(t.Text, '=')
	if eq < 0 && t.Offset < p.unclosedUpTo {
		p.Warnf(t.Offset, `this line has no "="; if it belongs to the list above, that needs its closing ]`)
		return
	} else if eq < 0 {
		p.Warnf(t.Offset, `this line has no "="; write key = value, or start a comment with //`)
		return
	}
	key, value := t.upTo(eq).trim(), t.from(eq+1)
	p.unclosed = false
	switch folded := strings.ToLower(key.Text); folded {
	case "name":
		p.single(key, folded, &p.file.Name, value)
	case "category":
		p.single(key, folded, &p.file.Category, value)
	case "extends":
		p.single(key, folded, &p.file.Extends, value)
	case "without":
		if name, _ := p.name(value, false); p.present(name, folded) && p.first(folded, name) {
			p.file.Without = append(p.file.Without, name)
		}
	case "component":
		if line := p.list(value, folded); line.Name.Text != "" && p.first(folded, line.Name) {
			p.file.Components = append(p.file.Components, line)
		}
	case "child":
		if line := p.list(value, folded); line.Name.Text != "" && len(p.file.Children) < MaxEntities {
			p.file.Children = append(p.file.Children, line)
		}
	case "link":
		if !strings.Contains(value.Text, "@") || !strings.Contains(value.Text, ":") { // Such a line may be a note.
			p.Warnf(key.Offset, "this is no link; write link = Relation: @Source -> @Target")
		} else if line := p.list(value, folded); line.Name.Text != "" && len(p.file.Links) <= MaxLinks {
			p.file.Links = append(p.file.Links, line)
		}
	default:
		if p.Full(true) {
			return
		}
		hint := suggest.Hint(key.Text, slices.Values(keys))
		if hint == "" {
			hint = "; the keys are " + strings.Join(keys, ", ")
		}
		p.Warnf(key.Offset, "unknown key %s%s", literal.Show(key.Text), hint)
	}
}

// single reads the value of a key that may appear once.
func (p *parser) single(key Token, folded string, dst *Token, value Token) {
	if at, ok := p.seen[[2]string{folded}]; ok {
		line, _ := p.file.Locate(at)
		p.Errorf(key.Offset, "a second %s; the first is on line %d", folded, line)
		return
	}
	p.seen[[2]string{folded}] = key.Offset
	if *dst, _ = p.name(value, false); folded != "category" {
		p.present(*dst, folded)
	}
}

func (p *parser) present(name Token, key string) bool {
	if name.Text == "" && !p.unclosed {
		p.Errorf(name.Offset, "missing a name after %q", key+" =")
	}
	return name.Text != ""
}

// first reports whether this is the first line with that key for a type.
func (p *parser) first(key string, name Token) bool {
	id := [2]string{key, foldASCII(name.Text)}
	at, twice := p.seen[id]
	if twice {
		line, _ := p.file.Locate(at)
		p.Errorf(name.Offset, "%s %s is given twice; the first is on line %d", key, literal.Show(name.Text), line)
	} else if len(p.seen) < maxRemembered {
		p.seen[id] = name.Offset
	}
	return !twice
}

// foldASCII folds letter case as the registry does for type names.
func foldASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, s)
}

// name reads a name up to a comment or, if colon is set, up to a colon, and
// returns what follows that colon.
func (p *parser) name(t Token, colon bool) (name, params Token) {
	start := t.trim()
	quoted := literal.QuoteLen(start.Text)
	if quoted < 0 {
		p.Errorf(start.Offset, "this quote is never closed")
		p.unclosed = true
		return start.upTo(0), Token{}
	}
	end := start.Offset - t.Offset + quoted
	for end < len(t.Text) && !commentAt(t.Text, end) {
		if colon && t.Text[end] == ':' {
			params = t.from(end + 1)
			break
		}
		end++
	}
	name = t.upTo(end).trim()
	if colon && params.Offset == 0 {
		name.Text = strings.TrimSuffix(name.Text, "/")
		name = name.trim()
	}
	var wasQuoted bool
	if name.Text, wasQuoted = literal.Unquote(name.Text); !wasQuoted {
		if i := literal.FindRemark(name.Text); i >= 0 {
			p.Add(Problem{Offset: name.Offset + i, Msg: literal.RemarkWarning, Warning: true, Harmless: true})
		}
		name.Text = literal.PlainSpaces(name.Text)
	}
	return name, params
}

// list reads "Name: a / b / c".
func (p *parser) list(t Token, key string) Line {
	name, rest := p.name(t, true)
	p.present(name, key)
	rest = p.runOn(rest)
	if key == "link" && name.Text != "" {
		p.checkEnds(Line{name, rest})
	}
	p.checkParams(rest, key == "child")
	return Line{name, rest}
}

// eachParam yields the parameters in t, and reports their mistakes to p.
func eachParam(t Token, p *Problems, yield func(Token) bool) {
	x := lexer{text: t.Text}
	for start := 0; !p.Full(false); {
		at, startsValue := x.slash()
		if x.unclosed > 0 {
			p.Errorf(t.Offset+x.unclosed-1, "this quote is never closed")
			break
		}
		if x.tooDeep > 0 {
			p.Errorf(t.Offset+x.tooDeep-1, "brackets nest deeper than the limit of %d", literal.MaxDepth)
			break
		}
		last := at == len(t.Text) || commentAt(t.Text, at)
		if !last && !separates(t.Text, at, startsValue) {
			continue
		}
		if !last && at > start && t.Text[at-1] == '/' {
			p.Errorf(t.Offset+at-1, "a comment needs a space before its //; or if this is an %s", EmptyParam)
			break
		}
		if param := t.upTo(at).from(start).trim(); param.Text != "" {
			last = !yield(param) || last
		} else if !last && (start > 0 || !blank(t.Text[at+1:])) {
			p.Errorf(t.Offset+at, "%s", EmptyParam)
		}
		if last {
			break
		}
		start, x.depth = at+1, 0
	}
}

// separates reports whether the slash at s[i] has a space beside it. The spaces
// before a value, as in "Mesh: /art/a.mesh", and before a comment do not count.
func separates(s string, i int, startsValue bool) bool {
	if blank(s[i+1:]) {
		return spaceBefore(s, i) || i == 0
	}
	return spaceAt(s, i+1) || spaceBefore(s, i) && !startsValue
}

// checkParams reports the mistakes in a list that need no types.
func (p *parser) checkParams(list Token, child bool) {
	cut := CutField
	if child {
		cut = CutOverride
	}
	seen := map[string]bool{}
	eachParam(list, &p.Problems, func(param Token) bool {
		field, _, named := cut(param)
		folded := strings.ToLower(field.Text)
		switch {
		case !named && child && strings.HasPrefix(param.Text, "+"):
		case !named && child:
			p.Errorf(param.Offset, "%s", UnnamedOverride)
		case !named && len(seen) > 0:
			p.Errorf(param.Offset, "%s", PositionalLate)
		case seen[folded]:
			p.Errorf(field.Offset, "field %s is given twice", literal.Show(field.Text))
		case named && len(seen) < maxRemembered:
			seen[folded] = true
		}
		return true
	})
}

// checkEnds reports the mistakes in the two ends of a link.
func (p *parser) checkEnds(line Line) {
	_, _, _, err := line.Ends()
	if err != nil {
		p.Errorf(err.Offset, "%s", err.Msg)
	}
}

// Ends returns the source and the target of a link line, and what follows them in
// its first parameter.
func (l Line) Ends() (source, target literal.Ref, rest Token, err *literal.Error) {
	first := Token{Offset: l.Name.Offset}
	for first = range l.Params {
		break
	}
	from, to, rest, ok := CutEnds(first)
	if !ok {
		return source, target, rest, &literal.Error{Offset: rest.Offset, Msg: `write a link as Relation: @Source -> @Target, with a name that has spaces in quotes`}
	}
	if source, err = literal.ParseRef(from.Text, from.Offset); err == nil {
		target, err = literal.ParseRef(to.Text, to.Offset)
	}
	for _, end := range [...]literal.Ref{source, target} {
		if err == nil && end.Up > 0 {
			err = &literal.Error{Offset: end.Offset, Msg: "the ends of a link must be inside the prefab; put the line in the one that holds both"}
		}
	}
	return source, target, rest, err
}
