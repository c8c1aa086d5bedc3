package literal

import (
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/internal/typeinfo"
	"github.com/muster/muster/registry"
)

// A Ref is a path from one entity of a tree to another, as in @Guard.Key.
type Ref struct {
	Up     int // It first climbs to the parent this often, once for each ^.
	Steps  []Step
	Offset int // This is where its @ is in the text.
}

// A Step leads to a child.
type Step struct {
	Name   string
	Place  int // If this is not 0, it counts the children from 1, and there is no name.
	Offset int
}

// String returns r as it is written. Every name must pass [CanName].
func (r Ref) String() string {
	steps := make([]string, r.Up, r.Up+len(r.Steps))
	for i := range steps {
		steps[i] = "^"
	}
	for _, s := range r.Steps {
		switch {
		case s.Place > 0:
			steps = append(steps, "#"+strconv.Itoa(s.Place))
		case s.Name == "" || s.Name == "^" || s.Name[0] == '#' || strings.Contains(s.Name, "->") || strings.ContainsFunc(s.Name, needsQuotes):
			steps = append(steps, quoted(s.Name))
		default:
			steps = append(steps, s.Name)
		}
	}
	return "@" + strings.Join(steps, ".")
}

func endsRef(r rune) bool     { return IsSpace(r) || strings.ContainsRune(",/()[]", r) }
func needsQuotes(r rune) bool { return endsRef(r) || IsQuote(r) || strings.ContainsRune(".=→", r) }

// CanName reports whether a Ref in a file can name a child so. A slash could end
// the parameter, even inside the quotes.
func CanName(name string) bool {
	_, err := Quote(name)
	return err == nil && !strings.Contains(name, "/")
}

// RefLen returns the length of the Ref that s starts with, or 0 if it does not
// start with @. It does not check it.
func RefLen(s string) int {
	if !strings.HasPrefix(s, "@") {
		return 0
	}
	i := 1
	for i < len(s) && !strings.HasPrefix(s[i:], "->") {
		r, size := utf8.DecodeRuneInString(s[i:])
		if endsRef(r) || r == '→' {
			break
		}
		if IsQuote(r) && (i == 1 || s[i-1] == '.') {
			size = max(size, QuoteLen(s[i:]))
		}
		i += size
	}
	return i
}

// ParseRef reads a Ref. Offsets, those of an [*Error] too, count from at.
func ParseRef(text string, at int) (Ref, *Error) {
	s, r := span{text: text, at: at}, Ref{Offset: at}
	if n := RefLen(text); n == 0 {
		return r, errorf(at, "expected @ or a path such as @Name, found %s", Show(text))
	} else if n < len(text) {
		rest := s.slice(n, len(text)).trim()
		if strings.Contains(rest.text, "=") {
			return r, errorf(rest.at, "unexpected %s after %s; put a slash before a further value", Show(rest.text), Shorten(text[:n], 60))
		}
		return r, errorf(rest.at, `unexpected %s after %s; put a name with spaces or commas in quotes, as in @"Rear gun"`, Show(rest.text), Shorten(text[:n], 60))
	}
	for s, more := s.slice(1, len(text)), len(text) > 1; more; {
		step, n, err := cutStep(s)
		switch {
		case err != nil:
			return r, err
		case s.text[:n] != "^":
			r.Steps = append(r.Steps, step)
		case r.Steps != nil:
			return r, errorf(s.at, "^ can only stand at the start of a path")
		default:
			r.Up++
		}
		if more = n < len(s.text); r.Up > MaxDepth || len(r.Steps) > MaxDepth {
			return r, errorf(s.at, "the path is deeper than the limit of %d", MaxDepth)
		}
		s = s.slice(min(n+1, len(s.text)), len(s.text))
	}
	return r, nil
}

// cutStep reads the step that s starts with, up to a dot or the end.
func cutStep(s span) (_ Step, length int, _ *Error) {
	step := Step{Offset: s.at}
	if n := QuoteLen(s.text); n < 0 {
		return step, 0, errorf(s.at, "this quote is never closed")
	} else if n > 0 {
		if n < len(s.text) && s.text[n] != '.' {
			return step, 0, errorf(s.at+n, "expected a dot after the closing quote")
		}
		step.Name, _ = Unquote(s.text[:n])
		return step, n, nil
	}
	word, _, _ := strings.Cut(s.text, ".")
	if word == "" {
		return step, 0, errorf(s.at, "missing a child's name beside a dot")
	}
	if digits, ok := strings.CutPrefix(word, "#"); !ok || digits == "" || !allDigits(digits) {
		step.Name = word
	} else if step.Place, _ = strconv.Atoi(digits); step.Place == 0 {
		return step, 0, errorf(s.at, "children count from #1")
	}
	return step, len(word), nil
}

// refKey is the first half of every placeholder. It spells "prefab", and its UUID
// version is 0, which no World or generator issues.
const refKey = 0x7072_6566_6162_0000

// Placeholder returns the entity that stands in a value for the Ref with a number.
func Placeholder(number int) entity.ID { return entity.MakeID(refKey, uint64(number)) }

// RefNumber undoes Placeholder.
func RefNumber(id entity.ID) (number uint64, ok bool) {
	hi, lo := id.Halves()
	return lo, hi == refKey
}

func isEntity(t *typeinfo.Type) bool { return t.IsEntity }

// takesRef reports whether s is a Ref for v, which is of kind [Custom].
func takesRef(s span, v reflect.Value) bool {
	if !s.in.modern || !strings.HasPrefix(s.text, "@") {
		return false
	}
	info := typeinfo.Of(v.Type())
	return info.IsEntity || info.Holds(isEntity)
}

// parseRef stores a placeholder in v. A struct is given its text, as a UUID.
func parseRef(s span, v reflect.Value) *Error {
	if !s.in.TakesRefs {
		return errorf(s.at, "%s is a reference, which only a prefab can hold; give a UUID or none", Show(s.text))
	}
	r, err := ParseRef(s.text, s.at)
	if err != nil {
		return err
	}
	e := registry.Entity(Placeholder(s.in.FirstRef + len(s.in.Refs)))
	if typeinfo.Of(v.Type()).IsEntity {
		v.Set(reflect.ValueOf(e).Convert(v.Type()))
	} else if unmarshal(e.String(), v) != nil {
		return errorf(s.at, "a %s cannot be a reference", v.Type().Name())
	}
	s.in.Refs = append(s.in.Refs, r)
	return nil
}
