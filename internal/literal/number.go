package literal

import (
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// plainMinus replaces the dashes that word processors put for a minus sign.
func plainMinus(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '−' || r >= '\u2010' && r <= '\u2014' || r == '\uff0d' {
			return '-'
		}
		return r
	}, s)
}

func cutSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

func allDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return true
}

// A decimal is exactly digits × 10^exp. Its digits have no zero at either end,
// so zero has none.
type decimal struct {
	negative bool
	digits   string
	exp      int
}

func scanDecimal(s span) (decimal, *Error) {
	text, negative := cutSign(strings.ToLower(plainMinus(s.text)))
	mantissa, exponent, scientific := strings.Cut(strings.TrimSuffix(text, "f"), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	power, _ := cutSign(exponent)
	digits := whole + fraction
	if digits == "" || !allDigits(digits) || !allDigits(power) || scientific && power == "" {
		return decimal{}, notANumber(s, text)
	}
	exp, _ := strconv.ParseInt(exponent, 10, 30) // saturates, far beyond any float or file
	significant := strings.TrimRight(digits, "0")
	return decimal{negative, strings.TrimLeft(significant, "0"), int(exp) - len(fraction) + len(digits) - len(significant)}, nil
}

func notANumber(s span, unsigned string) *Error {
	hint := ""
	switch {
	case unsigned == "inf" || unsigned == "infinity" || unsigned == "nan" || unsigned == "∞":
		return errorf(s.at, "%s is not a finite number", Show(s.text))
	case strings.Contains(unsigned, "#"):
		hint = "; a comment after a value starts with //"
	case strings.Contains(unsigned, ","):
		hint = "; decimals take a point, as in 1.5, and parameters are separated by /"
	}
	return errorf(s.at, "%s is not a number%s", Show(s.text), hint)
}

// isPlain reports whether s is a few digits with at most a sign and a point,
// which every float can hold and strconv reads as it is.
func isPlain(s string) bool {
	s, _ = cutSign(s)
	whole, fraction, _ := strings.Cut(s, ".")
	return whole != "" && len(s) < 20 && allDigits(whole) && allDigits(fraction)
}

func parseFloat(s span, v reflect.Value) *Error {
	if isPlain(s.text) {
		f, _ := strconv.ParseFloat(s.text, v.Type().Bits())
		v.SetFloat(f)
		return nil
	}
	d, err := scanDecimal(s)
	if err != nil {
		return err
	}
	f := 0.0
	if d.digits != "" {
		f, _ = strconv.ParseFloat("0."+d.digits+"e"+strconv.Itoa(d.exp+len(d.digits)), v.Type().Bits())
		if f == 0 || math.IsInf(f, 0) {
			return errorf(s.at, "%s is out of range for %s", Show(s.text), v.Kind())
		}
	}
	if d.negative {
		f = -f
	}
	v.SetFloat(f)
	return nil
}

// scanInteger returns the size and sign of a whole number, and whether the
// size fits 64 bits. It never goes through a float, so 1e18 is exact.
func scanInteger(s span) (size uint64, negative, fits bool, _ *Error) {
	if text, negative := cutSign(s.text); text != "" && allDigits(text) {
		size, err := strconv.ParseUint(text, 10, 64)
		return size, negative, err == nil, nil
	}
	text, negative := cutSign(strings.ToLower(plainMinus(s.text)))
	if hex, ok := strings.CutPrefix(text, "0x"); ok {
		size, err := strconv.ParseUint(hex, 16, 64)
		if errors.Is(err, strconv.ErrSyntax) {
			return 0, false, false, notANumber(s, text)
		}
		return size, negative, err == nil, nil
	}
	d, bad := scanDecimal(s)
	switch {
	case bad != nil || d.digits == "":
		return 0, false, true, bad
	case d.exp < 0:
		return 0, false, false, errorf(s.at, "%s is not a whole number", Show(s.text))
	case len(d.digits)+d.exp > 20:
		return 0, negative, false, nil
	}
	size, err := strconv.ParseUint(d.digits+strings.Repeat("0", d.exp), 10, 64)
	return size, negative, err == nil, nil
}

func parseInteger(s span, v reflect.Value) *Error {
	size, negative, fits, err := scanInteger(s)
	if err != nil {
		return err
	}
	low, high := uint64(0), uint64(math.MaxUint64)>>(64-v.Type().Bits())
	if v.CanInt() {
		high >>= 1
		low = high + 1
	}
	if !fits || negative && size > low || !negative && size > high {
		return errorf(s.at, "%s is out of range for %s (%d to %d)", Show(s.text), v.Kind(), int64(-low), high)
	}
	if negative {
		size = -size
	}
	if v.CanInt() {
		v.SetInt(int64(size))
	} else {
		v.SetUint(size)
	}
	return nil
}

// parseBits reads a whole number, or several that | joins bit by bit.
func parseBits(s span, v reflect.Value) *Error {
	if !strings.Contains(s.text, "|") {
		return parseInteger(s, v)
	}
	v.SetZero()
	part, at := reflect.New(v.Type()).Elem(), 0
	for text := range strings.SplitSeq(s.text, "|") {
		one := s.slice(at, at+len(text)).trim()
		if at += len(text) + 1; one.text == "" {
			return errorf(one.at, "missing a number beside a |")
		}
		if err := parseInteger(one, part); err != nil {
			return err
		}
		if v.CanInt() {
			v.SetInt(v.Int() | part.Int())
		} else {
			v.SetUint(v.Uint() | part.Uint())
		}
	}
	return nil
}

func parseDuration(s span, v reflect.Value) *Error {
	// "1 h 30 m" loses its spaces, but "1 5s" must not become 15s.
	var b strings.Builder
	afterUnit := true
	for word := range strings.FieldsFuncSeq(strings.ToLower(plainMinus(s.text)), IsSpace) {
		if !afterUnit && strings.IndexFunc(word, unicode.IsLetter) != 0 {
			b.WriteByte(' ')
		}
		b.WriteString(word)
		afterUnit = strings.TrimRightFunc(word, unicode.IsLetter) != word
	}
	d, err := time.ParseDuration(b.String())
	if err != nil {
		return errorf(s.at, "%s is not a duration: write a number and a unit (ns, us, ms, s, m, h), as in 1.5s, up to 292 years", Show(s.text))
	}
	v.SetInt(int64(d))
	return nil
}

func formatFloat(f float64, bits int) (string, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return "", errorf(0, "%v is not a finite number", f)
	}
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e15) {
		return strconv.FormatFloat(f, 'e', -1, bits), nil
	}
	return strconv.FormatFloat(f, 'f', -1, bits), nil
}
