package literal

import (
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// NameLen returns the length of the field's name, or dotted path, that s starts with.
func NameLen(s string) int {
	end, stepStart := 0, true
	for _, r := range s {
		letter := r == '_' || unicode.IsLetter(r)
		if !letter && (stepStart || r != '.' && !unicode.IsDigit(r)) {
			break
		}
		end, stepStart = end+utf8.RuneLen(r), r == '.'
	}
	if stepStart {
		return 0
	}
	return end
}

// cutName splits an item of the form name=value.
func cutName(s span) (name, value span, named bool) {
	n := NameLen(s.text)
	rest := s.slice(n, len(s.text)).trim()
	if n == 0 || !s.in.modern || !strings.HasPrefix(rest.text, "=") {
		return span{}, s, false
	}
	return s.slice(0, n), rest.slice(1, len(rest.text)).trim(), true
}

// parseStruct reads a group: all its fields in order, or some in order and then some by name.
func parseStruct(s span, v reflect.Value) *Error {
	fields := structFields(v.Type())
	words := !s.in.modern || !strings.Contains(s.text, "=")
	for _, f := range fields {
		words = words && isWord(f.Type)
	}
	items, err := tuple(s, words)
	if err != nil {
		return err
	}
	inOrder := items.n
	for scan, i := items, 0; s.in.modern && i < inOrder; i++ {
		if _, _, named := cutName(scan.next()); named {
			inOrder = i
		}
	}
	needed := len(fields)
	for needed > 0 && fields[needed-1].optional {
		needed--
	}
	if inOrder > len(fields) || inOrder == items.n && inOrder < needed && (inOrder > 0 || s.text[0] == ',') {
		return errorf(s.at, "expected the %d values %s, found %d in %s; to leave some out, name the others, as in (%s=...)",
			len(fields), Describe(v.Type()), inOrder, Show(s.text), append(fieldNames(fields), "field")[0])
	}
	for _, f := range fields[:inOrder] {
		if err := parse(items.next(), f.In(v), f.tags); err != nil {
			return err
		}
	}
	given := slices.Clip(fields[:inOrder])
	for range items.n - inOrder {
		if given, err = parseNamed(items.next(), v, given); err != nil {
			return err
		}
	}
	return nil
}

// parseNamed reads one item that must name its field, and adds that to the given ones.
func parseNamed(item span, v reflect.Value, given []Field) ([]Field, *Error) {
	name, value, named := cutName(item)
	if !named {
		return nil, errorf(item.at, "a value with no name cannot follow a named one; write field=value, with a vector in brackets, as in size=(1,1)")
	}
	if item.in.named == nil {
		item.in.named = &item
	}
	f, ok := Find(v.Type(), name.text)
	switch {
	case !ok && len(item.in.Warnings) > maxWarnings:
		return given, nil
	case !ok:
		err := errorf(name.at, "the group has no field %s%s", Show(name.text), FieldHint(v.Type(), name.text))
		if !item.in.Lenient {
			return nil, err
		}
		item.in.Warnings = append(item.in.Warnings, Warning{Offset: err.Offset, Msg: err.Msg})
		return given, nil
	case slices.ContainsFunc(given, f.Overlaps):
		return nil, errorf(name.at, "%s is given twice", f.Name)
	}
	return append(given, f), parse(value, f.In(v), f.tags)
}

// maxWarnings is more than any report lists.
const maxWarnings = 2000
