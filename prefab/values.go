package prefab

import (
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
)

// A valueReader stores the values that one line, or one spawn's overrides, give a recipe.
type valueReader struct {
	problems *prefabfile.Problems
	in       *source // It is nil for a spawn's overrides.
	into     *recipe
	climb    int     // This is 1 on a child line, whose @ is the parent.
	found    *[]*ref // The refs go here, to be resolved once the children are known.
	// left, unless nil, is the memory that the lists of a file's children and links may still take.
	left *int64
}

// set parses a value into a field of p.
func (v valueReader) set(p *part, field literal.Field, value prefabfile.Token) {
	r := literal.Reader{TakesRefs: true, FirstRef: v.into.refs.len(), Lenient: true, InFile: v.in != nil}
	if v.left != nil {
		r.ListBytes = max(*v.left, 1)
	}
	err := r.Read(value.Text, field, p.value)
	if v.left != nil {
		*v.left -= r.Spent
	}
	switch {
	case err != nil && err.PastLimit && v.left != nil:
		v.problems.Errorf(value.Offset+err.Offset, "%v", errListLimit)
		return
	case err != nil:
		v.problems.Add(prefabfile.Problem{Offset: value.Offset + err.Offset, Msg: p.label(field) + ": " + err.Msg, Err: err.Err})
		return
	}
	for _, w := range r.Warnings {
		v.problems.Add(prefabfile.Problem{Offset: value.Offset + w.Offset, Msg: p.label(field) + ": " + w.Msg, Warning: true, Harmless: w.Harmless})
	}
	if v.in != nil && field.Type.Kind() == reflect.String {
		v.warnOfRunOn(p, value)
	}
	for _, written := range r.Refs {
		v.add(written, value.Offset)
		p.refers = true
	}
}

// runOn matches what may be a further parameter at the end of some text.
var runOn = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[,/\s]\+?([\pL_][\pL\d_.]*)=`) })

// warnOfRunOn reports unquoted text that has swallowed the next field or override.
func (v valueReader) warnOfRunOn(p *part, value prefabfile.Token) {
	if !strings.Contains(value.Text, "=") || literal.QuoteLen(value.Text) != 0 {
		return
	}
	at := runOn().FindStringSubmatchIndex(value.Text)
	if at == nil {
		return
	}
	key := value.Text[at[2]:at[3]]
	typeName, _, dotted := strings.Cut(key, ".")
	if _, isField := literal.Find(p.goType, key); isField || dotted && p.core.World().TypeByName(typeName) != nil {
		v.problems.Add(prefabfile.Problem{Offset: value.Offset + at[2], Warning: true, Harmless: true,
			Msg: literal.Show(key) + " is part of the text here; put a slash with spaces around it first, or the text in quotes"})
	}
}

// add numbers a Ref whose offsets count from a place in the file.
func (v valueReader) add(written literal.Ref, at int) {
	written.Offset += at
	for i := range written.Steps {
		written.Steps[i].Offset += at
	}
	r, s := &ref{Ref: written, in: v.in, climb: v.climb + written.Up}, v.into
	if !s.ownsRefs {
		s.refs, s.ownsRefs = &refList{before: s.refs, first: s.refs.len()}, true
	}
	s.refs.refs, *v.found = append(s.refs.refs, r), append(*v.found, r)
}

// stopped reports whether a limit has been passed, so that no more is read.
func (v valueReader) stopped() bool { return v.problems.Full(false) || v.left != nil && *v.left < 0 }
