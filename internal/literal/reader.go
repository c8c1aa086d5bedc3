package literal

import (
	"cmp"
	"reflect"
	"strings"
)

// A Reader reads one value, with the forms that only make sense in a prefab. The
// zero Reader is what [Parse] uses.
type Reader struct {
	// TakesRefs allows an entity to be a Ref. The value then holds a [Placeholder],
	// whose number is FirstRef plus its index in Refs.
	TakesRefs bool
	FirstRef  int
	// Lenient makes an unknown field in a group a warning, and not an error.
	Lenient bool
	// InFile says that a line break comes from a list over several lines, and is no text.
	InFile bool
	// ListBytes, unless 0, replaces MaxListBytes as the limit on all the value's lists.
	ListBytes int64

	Refs     []Ref
	Warnings []Warning
	Spent    int64 // The lists take this many bytes.

	// modern allows named fields in groups, and Refs. Either can also be read as
	// unquoted text, so they count only if the value cannot be read without them.
	modern bool
	named  *span // This is the first field that was given by name.
}

// A Warning is about text that was skipped or, if it is Harmless, that may not
// mean what was intended.
type Warning struct {
	Offset   int
	Msg      string
	Harmless bool
}

// Read is like [Parse], for a field of an addressable component, and honours the field's tags.
func (r *Reader) Read(text string, f Field, component reflect.Value) *Error {
	dst, start := f.In(component), *r
	v, err := r.attempt(text, f, dst)
	if strings.ContainsAny(text, "=@") && dst.Kind() != reflect.String && (err == nil || !err.PastLimit) {
		modern := start
		modern.modern = true
		switch other, otherErr := modern.attempt(text, f, dst); {
		case err != nil:
			*r, v, err = modern, other, otherErr
		case otherErr == nil && modern.named != nil:
			r.Warnings = append(r.Warnings, Warning{modern.named.at, Show(modern.named.text) + " is taken as text, since the group " +
				"also reads as its values in order; leave out the names, or put the text in quotes", true})
		}
	}
	if err == nil {
		dst.Set(v)
	}
	return err
}

func (r *Reader) attempt(text string, f Field, dst reflect.Value) (reflect.Value, *Error) {
	v := reflect.New(dst.Type()).Elem()
	v.Set(dst) // A struct keeps the fields that the text leaves out.
	return v, parse(span{text, 0, r}, v, f.tags)
}

// spend counts the memory of a list, and reports whether it is within the limit.
func (r *Reader) spend(bytes int64) bool {
	r.Spent += bytes
	return r.Spent <= cmp.Or(r.ListBytes, MaxListBytes)
}

// RemarkWarning is the message for the # that [FindRemark] finds.
const RemarkWarning = "this # and what follows are part of the text; start a comment with //, or put the text in quotes"

// FindRemark returns the position of a # with spaces around it in unquoted text, or -1.
func FindRemark(text string) int {
	last := rune(0)
	for i, r := range text {
		if rest := text[i+1:]; r == '#' && IsSpace(last) && len(strings.TrimLeftFunc(rest, IsSpace)) < len(rest) {
			return i
		}
		last = r
	}
	return -1
}
