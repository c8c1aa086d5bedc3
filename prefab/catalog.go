package prefab

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
)

// A source is one version of one file.
type source struct {
	*prefabfile.File
	syntax []error  // if there are any, the source never enters a catalog
	warned sync.Map // the warnings logged so far, as placedMessage keys
}

// parse adds the file's syntax problems to rep.
func (l *Library) parse(filename string, data []byte, rep *report) *source {
	file, problems := prefabfile.Parse(filename, data)
	s := &source{File: file}
	before := len(rep.errs)
	rep.add(s, problems.List, l.strict)
	s.syntax = slices.Clone(rep.errs[before:])
	return s
}

// A catalog is a set of sources, in which filenames and names are unique.
// Changes to it are given as a map from filename to source, with nil to remove.
type catalog struct {
	byFile, byName map[string]*source
}

func (c catalog) clone() catalog { return catalog{maps.Clone(c.byFile), maps.Clone(c.byName)} }

// clashes reports and returns the changed files whose names would be taken.
func (c catalog) clashes(changes map[string]*source, rep *report) (filenames []string) {
	taken := make(map[string]*source, len(changes))
	for _, filename := range slices.Sorted(maps.Keys(changes)) {
		s := changes[filename]
		if s == nil || s.Name.Text == "" {
			continue
		}
		first := taken[s.Name.Text]
		if holder := c.byName[s.Name.Text]; holder != nil {
			// A file that keeps its name comes before any newcomer.
			if next, changed := changes[holder.Filename]; !changed {
				first = holder
			} else if next != nil && next.Name.Text == s.Name.Text {
				first = next
			}
		}
		if first == nil || first == s {
			taken[s.Name.Text] = s
			continue
		}
		line, _ := first.Locate(first.Name.Offset)
		msg := fmt.Sprintf("the name %s is already used at %s:%d", literal.Show(s.Name.Text), first.Filename, line)
		rep.fail(s.errorAt(s.Name.Offset, msg, nil))
		filenames = append(filenames, filename)
	}
	return filenames
}

// apply makes changes that have no clashes.
func (c catalog) apply(changes map[string]*source) {
	for filename := range changes {
		if old := c.byFile[filename]; old != nil {
			delete(c.byFile, filename)
			delete(c.byName, old.Name.Text)
		}
	}
	for filename, s := range changes {
		if s != nil {
			c.byFile[filename], c.byName[s.Name.Text] = s, s
		}
	}
}

func (c catalog) category(s *source) string {
	for depth := 0; s != nil && depth <= maxDepth; depth++ { // extends may form a cycle
		if s.Category.Text != "" {
			return s.Category.Text
		}
		s = c.byName[s.Extends.Text]
	}
	return ""
}

// users maps each name to the prefabs that extend or contain it.
func (c catalog) users() map[string][]string {
	users := map[string][]string{}
	for name, s := range c.byName {
		for used := range s.Uses {
			users[used.Text] = append(users[used.Text], name)
		}
	}
	return users
}

// reach returns the given names and all that next leads to from them, sorted.
func reach(names []string, next func(string) []string) []string {
	seen := map[string]bool{}
	for todo := slices.Clone(names); len(todo) > 0; {
		name := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; !seen[name] {
			seen[name] = true
			todo = append(todo, next(name)...)
		}
	}
	return slices.Sorted(maps.Keys(seen))
}
