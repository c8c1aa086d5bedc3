package literal

import (
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"
)

// MaxDepth is how deep brackets may nest.
const MaxDepth = 64

// MaxListBytes is the most memory that the lists of one value may take.
const MaxListBytes = 1 << 30

// An Error is a mistake in the text of a value.
type Error struct {
	Offset int // in bytes, from the start of the text
	Msg    string
	Err    error // what UnmarshalText returned, or nil

	PastLimit bool // The lists would take too much memory.
}

func (e *Error) Error() string { return e.Msg }
func (e *Error) Unwrap() error { return e.Err }

func errorf(offset int, format string, args ...any) *Error {
	return &Error{Offset: offset, Msg: fmt.Sprintf(format, args...)}
}

// Parse reads text into dst, which must be settable. On failure it returns an
// [*Error] and leaves dst as it was. It never writes to memory that dst refers
// to: a slice is replaced by a new one.
func Parse(text string, dst reflect.Value) error { return Field{}.Parse(text, dst) }

// A span is a piece of the text being parsed, and its offset there.
type span struct {
	text string
	at   int
	in   *Reader
}

func (s span) slice(from, to int) span { return span{s.text[from:to], s.at + from, s.in} }

func (s span) trim() span {
	text, skipped := Trim(s.text)
	return span{text, s.at + skipped, s.in}
}

// inner drops the first and the last character.
func (s span) inner() span {
	_, first := utf8.DecodeRuneInString(s.text)
	_, last := utf8.DecodeLastRuneInString(s.text)
	return s.slice(first, len(s.text)-last).trim()
}

func parse(s span, v reflect.Value, tags tags) *Error {
	s = s.trim()
	kind := KindOf(v.Type())
	switch {
	case kind == Unsupported:
		return errorf(s.at, "a prefab cannot set a value of Go type %s", v.Type())
	case kind == Custom && s.text != "":
		return parseTextOrGroup(s, v)
	case kind == String:
		text, err := parseText(s)
		if err != nil {
			return err
		}
		v.SetString(text)
		return nil
	case s.text == "":
		return errorf(s.at, "missing value; expected %s", Describe(v.Type()))
	}
	if QuoteLen(s.text) == len(s.text) && kind != Struct && (kind != Array || isNumber(v.Type().Elem())) {
		s = s.inner() // needless quotes, as in "1,2,3"
	}
	switch kind {
	case Bool:
		return parseBool(s, v)
	case Int, Uint:
		return parseBits(s, v)
	case Float:
		return parseFloat(s, v)
	case Duration:
		return parseDuration(s, v)
	case Rotation:
		return parseRotation(s, v)
	case Array:
		return parseArray(s, v, tags)
	case Slice:
		return parseSlice(s, v)
	default:
		return parseStruct(s, v)
	}
}

func parseText(s span) (string, *Error) {
	switch n := QuoteLen(s.text); {
	case s.in.InFile && n <= 0 && strings.Contains(s.text, "\n"):
		return "", errorf(s.at+strings.IndexByte(s.text, '\n'), "missing a comma at the end of this line")
	case n == 0:
		if i := FindRemark(s.text); i >= 0 && s.in.InFile && len(s.in.Warnings) < maxWarnings {
			s.in.Warnings = append(s.in.Warnings, Warning{s.at + i, RemarkWarning, true})
		}
		return PlainSpaces(s.text), nil
	case n < 0:
		return "", errorf(s.at, "this quote is never closed")
	case n < len(s.text):
		rest := s.slice(n, len(s.text)).trim()
		return "", errorf(rest.at, `unexpected %s after the closing quote; inside quotes, write "" for one quote`, Show(rest.text))
	}
	text, _ := Unquote(s.text)
	return text, nil
}

func parseBool(s span, v reflect.Value) *Error {
	switch strings.ToLower(s.text) {
	case "true", "yes", "on", "1":
		v.SetBool(true)
	case "false", "no", "off", "0":
		v.SetBool(false)
	default:
		return errorf(s.at, "%s is neither true nor false (yes/no, on/off and 1/0 also work)", Show(s.text))
	}
	return nil
}

func isNumber(t reflect.Type) bool {
	k := KindOf(t)
	return k == Int || k == Uint || k == Float
}

// isWord reports whether values of type t are written without spaces, so that
// spaces can separate them.
func isWord(t reflect.Type) bool {
	k := KindOf(t)
	return isNumber(t) || k == Bool || k == Duration
}

func parseArray(s span, v reflect.Value, tags tags) *Error {
	elem := v.Type().Elem()
	items, err := tuple(s, isWord(elem))
	if err != nil {
		return err
	}
	alpha := tags&color != 0 && items.n == v.Len()+1
	if items.n != v.Len() && !alpha && (tags&uniform == 0 || items.n != 1) {
		return wrongLength(s, items.n, v.Len(), isNumber(elem))
	}
	var item span
	for i := range v.Len() {
		if i < items.n {
			item = items.next()
		}
		if err := parse(item, v.Index(i), 0); err != nil {
			return err
		}
	}
	if alpha {
		return parse(items.next(), reflect.New(elem).Elem(), 0)
	}
	return nil
}

func wrongLength(s span, got, want int, numbers bool) *Error {
	noun, hint := "value", ""
	if numbers {
		noun = "number"
		if got > want && got <= 2*want && strings.Contains(s.text, ",") {
			hint = "; decimals take a point, as in 1.5"
		}
	}
	if want != 1 {
		noun += "s"
	}
	return errorf(s.at, "expected %d %s, found %d in %s%s", want, noun, got, Show(s.text), hint)
}

func parseSlice(s span, v reflect.Value) *Error {
	if !strings.HasPrefix(s.text, "[") {
		return errorf(s.at, "expected a list in square brackets, as in [a, b], found %s", Show(s.text))
	}
	n, err := bracketLen(s)
	if err != nil {
		return err
	}
	if n < len(s.text) {
		rest := s.slice(n, len(s.text)).trim()
		return errorf(rest.at, "unexpected %s after the list", Show(rest.text))
	}
	items, err := split(s.inner(), isWord(v.Type().Elem()))
	if err != nil {
		return err
	}
	size := int64(v.Type().Elem().Size())
	if !s.in.spend(int64(items.n) * size) {
		err := errorf(s.at, "the list would take more memory than the limit of %d GiB", MaxListBytes>>30)
		err.PastLimit = true
		return err
	}
	// Elements can be far larger than their text, so room beyond a multiple of
	// the text is made only as items prove valid.
	room := min(items.n, 1+len(s.text)/max(int(size/16), 1))
	list := reflect.MakeSlice(v.Type(), room, room)
	for i := range items.n {
		if i == room {
			room = min(items.n, 4*room)
			larger := reflect.MakeSlice(v.Type(), room, room)
			reflect.Copy(larger, list)
			list = larger
		}
		if err := parse(items.next(), list.Index(i), 0); err != nil {
			return err
		}
	}
	v.Set(list)
	return nil
}
