package literal

import (
	"strings"
	"unicode/utf8"
)

// items are the parts of a list, vector or struct. They are cut off one by one,
// so that a huge list needs no memory beyond its values.
type items struct {
	n      int // in all
	rest   span
	spaced bool // spaces separate them, and not commas
}

// next returns the next of the n items.
func (it *items) next() span {
	if !it.spaced {
		item, _, _ := it.cut() // split has found no error
		return item
	}
	s := it.rest
	end := strings.IndexFunc(s.text, IsSpace)
	if end < 0 {
		end = len(s.text)
	}
	it.rest = s.slice(end, len(s.text)).trim()
	return s.slice(0, end)
}

// cut takes the text up to the next comma outside quotes and brackets, and
// reports whether there was such a comma.
func (it *items) cut() (item span, comma bool, _ *Error) {
	s := it.rest
	text := strings.TrimLeftFunc(s.text, IsSpace)
	s = s.slice(len(s.text)-len(text), len(s.text))
	end := 0
	for end < len(s.text) && s.text[end] != ',' {
		n, err := skip(s.slice(end, len(s.text)), end == 0)
		if err != nil {
			return span{}, false, err
		}
		end += n
	}
	it.rest = s.slice(min(end+1, len(s.text)), len(s.text))
	return s.slice(0, end).trim(), end < len(s.text), nil
}

// tuple returns the items of a vector or struct, whose brackets are optional.
func tuple(s span, words bool) (items, *Error) {
	if strings.HasPrefix(s.text, "(") || strings.HasPrefix(s.text, "[") {
		n, err := bracketLen(s)
		if err != nil {
			return items{}, err
		}
		if n == len(s.text) {
			return split(s.inner(), words, true)
		}
	}
	return split(s, words, false)
}

// split checks and counts the items of s, which commas separate. If they are
// words, spaces may separate them instead, but not as well.
func split(s span, words, trailingComma bool) (items, *Error) {
	list, spaces := items{rest: s}, false
	for scan, comma := list, true; comma; {
		var item span
		var err *Error
		switch item, comma, err = scan.cut(); {
		case err != nil:
			return items{}, err
		case item.text != "":
			list.n++
			spaces = spaces || words && strings.ContainsFunc(item.text, IsSpace)
		case comma || !trailingComma && list.n > 0:
			return items{}, errorf(item.at, "missing value beside a comma")
		}
	}
	if !spaces {
		return list, nil
	}
	if strings.Contains(s.text, ",") {
		return items{}, errorf(s.at, "mixed separators in %s: use commas or spaces, not both; decimals take a point, as in 1.5", Show(s.text))
	}
	list = items{rest: s.trim(), spaced: true}
	for range strings.FieldsFuncSeq(s.text, IsSpace) {
		list.n++
	}
	return list, nil
}

// skip returns the length of what s starts with: a bracketed group, a quoted
// text if an item starts here, or one character.
func skip(s span, itemStart bool) (int, *Error) {
	r, size := utf8.DecodeRuneInString(s.text)
	switch {
	case r == '(' || r == '[':
		return bracketLen(s)
	case r == ')' || r == ']':
		return 0, errorf(s.at, "this %c closes nothing", r)
	case itemStart && IsQuote(r):
		if size = QuoteLen(s.text); size < 0 {
			return 0, errorf(s.at, "this quote is never closed")
		}
	}
	return size, nil
}

// bracketLen returns the length of the bracketed group that s starts with.
func bracketLen(s span) (int, *Error) {
	var open [MaxDepth]int
	depth, itemStart := 0, true
	for i := 0; i < len(s.text); {
		r, size := utf8.DecodeRuneInString(s.text[i:])
		switch {
		case r == '(' || r == '[':
			if depth == MaxDepth {
				return 0, errorf(s.at+i, "brackets nest deeper than the limit of %d", MaxDepth)
			}
			open[depth] = i
			depth++
		case r == ')' || r == ']':
			depth--
			if opener := s.text[open[depth]]; (opener == '(') != (r == ')') {
				return 0, errorf(s.at+i, "this %c does not match the %c before it", r, opener)
			}
			if depth == 0 {
				return i + 1, nil
			}
		case itemStart && IsQuote(r):
			if size = QuoteLen(s.text[i:]); size < 0 {
				return 0, errorf(s.at+i, "this quote is never closed")
			}
		}
		itemStart = r == '(' || r == '[' || r == ',' || itemStart && IsSpace(r)
		i += size
	}
	return 0, errorf(s.at+open[depth-1], "this %c is never closed", s.text[open[depth-1]])
}
