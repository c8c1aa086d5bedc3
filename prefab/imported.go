package prefab

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/internal/suggest"
	"github.com/muster/muster/registry"
)

func init() {
	prefabfile.ImporterOf = func(library any) prefabfile.Importer { return importer{library.(*Library)} }
}

// An importer gives a library the files that another package has read.
type importer struct{ lib *Library }

func (im importer) source(file *prefabfile.File, rep *report) *source {
	s := &source{File: file}
	rep.add(s, slices.Clone(file.Imported.Warnings), false)
	return s
}

func (im importer) Load(files []*prefabfile.File) error {
	var rep report
	defer im.lib.log(&rep)
	var sources []*source
	for _, file := range files {
		sources = append(sources, im.source(file, &rep))
	}
	return im.lib.install(sources, &rep)
}

func (im importer) Reload(files []*prefabfile.File, worlds []*core.World) ([]string, error) {
	var rep report
	changes := map[string]*source{}
	for _, file := range files {
		changes[file.Filename] = im.source(file, &rep)
	}
	var public []*registry.World
	for _, w := range worlds {
		public = append(public, (*registry.World)(w))
	}
	return im.lib.reload(changes, public, &rep)
}

func (im importer) File(name string) *prefabfile.File {
	im.lib.mu.RLock()
	defer im.lib.mu.RUnlock()
	if s := im.lib.files.byName[name]; s != nil {
		return s.File
	}
	return nil
}

func blankSource() *source {
	return &source{File: &prefabfile.File{Name: prefabfile.Token{Text: prefabfile.Blank}}}
}

// An importedEntity makes the recipe for one entity of an imported file. It
// implements [prefabfile.Components].
type importedEntity struct {
	overrider
	offset       int
	overridden   []part // These are the parts as the overrides left them.
	refers       bool   // Ref has been called.
	unregistered error
}

// bindImported returns a variant of base with what an imported file says.
func (c *compiler) bindImported(base *recipe, from *prefabfile.Entity, values valueReader) *recipe {
	if c.world == nil {
		return base.variant()
	}
	e := importedEntity{overrider: newOverrider(c.world, base, values), offset: from.Offset}
	e.own()
	for _, key := range from.Adds {
		e.include(key)
	}
	for _, o := range from.Overrides {
		e.apply(o)
	}
	e.overridden = slices.Clone(e.into.parts)
	if err := errors.Join(from.Finish(&e), e.unregistered); err != nil && !base.node.broken {
		e.problems.Errorf(from.Offset, "%v", err)
	}
	e.settle()
	return e.into
}

// apply carries out an override. Its text is not in the file as such, so all its
// problems and refs get the one offset.
func (e *importedEntity) apply(o prefabfile.Override) {
	problems, refs := len(e.problems.List), len(*e.found)
	key := prefabfile.Token{Text: o.Key}
	if _, _, dotted := e.split(strings.TrimPrefix(o.Key, "+")); strings.HasPrefix(o.Key, "+") && !dotted {
		e.addNamed(key)
	} else if f, ok := e.fieldFor(o); ok {
		e.store(f, o)
	}
	for i := problems; i < len(e.problems.List); i++ {
		e.problems.List[i].Offset = o.Offset
	}
	for _, r := range (*e.found)[refs:] {
		r.Offset = o.Offset
		for i := range r.Steps {
			r.Steps[i].Offset = o.Offset
		}
	}
}

func (e *importedEntity) store(f fieldOf, o prefabfile.Override) {
	key, i := prefabfile.Token{Text: o.Key}, e.into.index(f.id)
	switch {
	case literal.KindOf(f.Type) != literal.String:
		e.override(f, key, prefabfile.Token{Text: o.Value})
	case o.NotText:
		e.problems.Errorf(0, "%s is text, and cannot hold an object or a list", e.into.parts[i].label(f.Field))
	default:
		e.override(f, key, prefabfile.Token{})
		f.In(e.into.parts[i].value).SetString(o.Text)
	}
}

// fieldFor resolves a key that may leave out its type.
func (e *importedEntity) fieldFor(o prefabfile.Override) (fieldOf, bool) {
	var fields []fieldOf
	var labels []string
	_, _, typed := e.split(o.Key)
	if !typed {
		for _, p := range e.into.parts {
			if f, ok := literal.Find(p.goType, o.Key); ok && len(f.Index) > 0 {
				fields, labels = append(fields, fieldOf{p.id, f}), append(labels, p.label(f))
			}
		}
	}
	kept := o.Optional || o.KeptIn != nil && e.indexOf(*o.KeptIn) >= 0
	switch {
	case len(fields) == 1:
		return fields[0], true
	case len(fields) > 1:
		e.problems.Errorf(0, "%s could be %s; write one of those", literal.Show(o.Key), strings.Join(labels, " or "))
	case strings.Contains(o.Key, ".") && (typed || !o.Grouped || !kept):
		return e.find(prefabfile.Token{Text: o.Key})
	case !kept && !e.problems.Full(true):
		e.problems.Warnf(0, "no component of prefab %s has a field %s%s", literal.Show(e.original.node.Name.Text), literal.Show(o.Key), suggest.Hint(o.Key, e.fieldNames))
	}
	return fieldOf{}, false
}

func (e *importedEntity) fieldNames(yield func(string) bool) {
	for _, p := range e.into.parts {
		for _, f := range literal.Fields(p.goType) {
			if len(f.Index) > 0 && !yield(f.Name) {
				return
			}
		}
	}
}

func (e *importedEntity) indexOf(key core.Key) int {
	goType := key.GoType()
	return slices.IndexFunc(e.into.parts, func(p part) bool { return p.goType == goType })
}

func (e *importedEntity) Find(key core.Key) any {
	i := e.indexOf(key)
	if i < 0 {
		return nil
	}
	p := &e.into.parts[i]
	if slices.Contains(e.overridden, *p) {
		*p = p.detached()
	}
	return p.pointer()
}

func (e *importedEntity) Add(key core.Key) any {
	if !e.include(key) {
		return reflect.New(key.GoType()).Interface()
	}
	return e.Find(key)
}

// include gives the entity a component unless it has one, and reports whether it could.
func (e *importedEntity) include(key core.Key) bool {
	t := (*core.World)(e.world).Lookup(key)
	if t == nil {
		e.unregistered = fmt.Errorf("the World lacks the component %s; call its package's Register", key.GoType())
	} else if e.indexOf(key) < 0 {
		e.add(typeOf(t))
	}
	return t != nil
}

func (e *importedEntity) Remove(key core.Key) {
	if i := e.indexOf(key); i >= 0 {
		id := e.into.parts[i].id
		e.into.parts = slices.Delete(e.into.parts, i, i+1)
		e.into.pins = slices.DeleteFunc(slices.Clone(e.into.pins), func(p pin) bool { return p.id == id })
	}
}

func (e *importedEntity) Below(key core.Key) iter.Seq[any] {
	return func(yield func(any) bool) {
		goType, seen := key.GoType(), map[*node]bool{}
		for todo := []*node{e.original.node}; len(todo) > 0; todo = todo[1:] {
			n := todo[0]
			if n.broken || seen[n] {
				continue
			}
			seen[n] = true
			for line := range n.childCount() {
				child := n.child(line)
				todo = append(todo, child.node)
				for _, p := range child.parts {
					if p.goType == goType && !yield(p.pointer()) {
						return
					}
				}
			}
		}
	}
}

func (e *importedEntity) Ref(key string) core.ID {
	id := literal.Placeholder(e.into.refs.len())
	var to literal.Ref
	if key != "" {
		to.Steps = []literal.Step{{Name: key}}
	}
	e.valueReader.add(to, e.offset)
	e.refers = true
	return id
}

// settle gives back to the overrides what Finish has taken from them, and pins the
// other fields that it has changed.
func (e *importedEntity) settle() {
	for i := range e.into.parts {
		p := &e.into.parts[i]
		at := slices.IndexFunc(e.overridden, func(old part) bool { return old.id == p.id })
		if at >= 0 && e.overridden[at] == *p {
			continue
		}
		before := p.defaultPart()
		if at >= 0 {
			before = e.overridden[at]
		}
		for _, f := range e.given {
			if f.id == p.id {
				f.In(p.value).Set(f.In(before.value))
			}
		}
		p.refers = p.refers || e.refers
		for _, f := range differences(p.goType, before.value, p.value) {
			e.into.pins = append(e.into.pins, pin{id: p.id, path: f.Name})
		}
	}
}

// mender returns the function that corrects the components of s after a merge, or nil.
func (s *recipe) mender() func(merged, had, old, next any) bool {
	if s.in == nil || s.in.Imported == nil {
		return nil
	}
	return s.in.Imported.Mend
}
