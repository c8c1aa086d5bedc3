package literal

import (
	"strings"
	"unicode/utf8"
)

// tuple returns the items of a vector or struct, whose brackets are optional.
func tuple(s span, words bool) ([]span, *Error) {
	if strings.HasPrefix(s.text, "(") || strings.HasPrefix(s.text, "[") {
		n, err := bracketLen(s)
		if err != nil {
			return nil, err
		}
		if n == len(s.text) {
			return split(s.inner(), words, true)
		}
	}
	return split(s, words, false)
}

// split cuts s at the commas outside quotes and brackets. If the items are
// words, spaces may separate them instead, but not as well.
func split(s span, words, trailingComma bool) ([]span, *Error) {
	var items []span
	start := 0
	for i := 0; i <= len(s.text); {
		if i < len(s.text) && s.text[i] != ',' {
			n, err := skip(s.slice(i, len(s.text)), i == start)
			if err != nil {
				return nil, err
			}
			if r, _ := utf8.DecodeRuneInString(s.text[i:]); i == start && IsSpace(r) {
				start += n
			}
			i += n
			continue
		}
		item := s.slice(start, i).trim()
		if item.text != "" {
			items = append(items, item)
		} else if i < len(s.text) || !trailingComma && len(items) > 0 {
			return nil, errorf(item.at, "missing value beside a comma")
		}
		i++
		start = i
	}
	if !words {
		return items, nil
	}
	if len(items) == 1 && !strings.Contains(s.text, ",") {
		return splitWords(items[0]), nil
	}
	for _, item := range items {
		if strings.ContainsFunc(item.text, IsSpace) {
			return nil, errorf(s.at, "mixed separators in %s: use commas or spaces, not both; decimals take a point, as in 1.5", Show(s.text))
		}
	}
	return items, nil
}

func splitWords(s span) []span {
	var words []span
	for s.text != "" {
		end := strings.IndexFunc(s.text, IsSpace)
		if end < 0 {
			end = len(s.text)
		}
		words = append(words, s.slice(0, end))
		s = s.slice(end, len(s.text)).trim()
	}
	return words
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
