package prefab

import (
	"errors"
	"maps"
	"slices"

	"github.com/muster/muster/registry"
)

// Reload takes new contents for some files, by filename, while a game runs. A
// nil content removes its file. Package watch calls it for a folder on disk.
//
// Unlike Load, it checks each change against the other files and the given
// Worlds' types, and judges each on its own. A change that has an error, or that
// would break a prefab which uses it, is reported and refused, so the last good
// version stays. Later calls try it again, in case another file has mended it.
//
// It returns the sorted names of the prefabs that came, changed or went, with
// those that extend or contain them. With [LiveInstances] it then updates the
// entities in the Worlds, so call it where changing them is allowed.
func (l *Library) Reload(files map[string][]byte, worlds ...*registry.World) (changed []string, err error) {
	l.mustExist()
	var rep report
	changes := make(map[string]*source, len(files))
	for _, filename := range slices.Sorted(maps.Keys(files)) {
		if changes[filename] = nil; files[filename] != nil {
			changes[filename] = l.parse(filename, files[filename], &rep)
		}
	}
	rep.errs = nil // admit reports those of every refused file, old and new
	return l.reload(changes, worlds, &rep)
}

func (l *Library) reload(changes map[string]*source, worlds []*registry.World, rep *report) (changed []string, err error) {
	changed = l.admit(changes, worlds, rep)
	l.log(rep)
	if l.live {
		for _, w := range worlds {
			rep.fail(l.updateInstances(w))
		}
	}
	return changed, errors.Join(rep.errs...)
}

// admit applies as many as it can of the changes and of those refused before.
func (l *Library) admit(fresh map[string]*source, worlds []*registry.World, rep *report) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.Copy(l.refused, fresh)
	maps.DeleteFunc(l.refused, func(filename string, s *source) bool {
		old := l.files.byFile[filename]
		return s == old || s != nil && old != nil && len(s.syntax) == 0 && s.Imported == nil && s.Text == old.Text
	})
	changes := map[string]*source{}
	for _, filename := range slices.Sorted(maps.Keys(l.refused)) {
		if s := l.refused[filename]; s != nil && len(s.syntax) > 0 {
			rep.errs = append(rep.errs, s.syntax...)
		} else {
			changes[filename] = s
		}
	}
	l.keepRenamed(changes)
	if len(worlds) == 0 {
		worlds = []*registry.World{nil}
	}
	for len(changes) > 0 {
		t := trial{lib: l, changes: changes, rep: rep}
		blamed := l.files.clashes(changes, rep)
		if len(blamed) == 0 {
			blamed = t.run(worlds)
		}
		if len(blamed) == 0 {
			l.files.apply(changes)
			maps.DeleteFunc(l.refused, func(filename string, _ *source) bool { _, ok := changes[filename]; return ok })
			l.version.Add(1)
			return t.affected
		}
		for _, filename := range blamed {
			delete(changes, filename)
		}
		l.keepRenamed(changes)
	}
	return nil
}

// keepRenamed holds back the removal of a file whose prefab has turned up in a
// refused file, since it is that prefab's last good version.
func (l *Library) keepRenamed(changes map[string]*source) {
	for filename, s := range l.refused {
		if _, pending := changes[filename]; pending || s == nil {
			continue
		}
		if old := l.files.byName[s.Name.Text]; old != nil && changes[old.Filename] == nil {
			delete(changes, old.Filename)
		}
	}
}

// A trial finds out what a set of changes would break.
type trial struct {
	lib      *Library
	changes  map[string]*source
	rep      *report
	files    catalog             // with the changes made
	touched  map[string][]string // a prefab's name to the changed files that had or have it
	affected []string
}

// run reports the errors that the changes cause, and returns the files to blame.
func (t *trial) run(worlds []*registry.World) (blamed []string) {
	t.files = t.lib.files.clone()
	t.files.apply(t.changes)
	t.touched = map[string][]string{}
	for filename, s := range t.changes {
		for _, version := range []*source{s, t.lib.files.byFile[filename]} {
			if version != nil {
				t.touched[version.Name.Text] = append(t.touched[version.Name.Text], filename)
			}
		}
	}
	users := t.files.users()
	t.affected = reach(slices.Collect(maps.Keys(t.touched)), func(name string) []string { return users[name] })
	for _, w := range worlds {
		if blamed = t.check(w); len(blamed) > 0 {
			break
		}
	}
	return blamed
}

// check looks first for changed files with errors of their own. Only when there
// are none does it blame changes for what they do to other files.
func (t *trial) check(w *registry.World) (blamed []string) {
	after, before := t.lib.compiler(w, t.files), t.lib.compiler(w, t.lib.files)
	s := after.survey(t.rep)
	report := func(n *node) {
		s.path = []*node{n}
		s.own(n)
	}
	// Building from the changed prefabs first puts a cycle's error near them.
	for _, name := range slices.Sorted(maps.Keys(t.touched)) {
		if n := after.node(name); n != nil && n.faulty {
			report(n)
			blamed = append(blamed, n.Filename)
		}
	}
	// Only one file of a chain has the error. Refusing the rest one at a time would take a round each.
	for name := range t.touched {
		if n := after.node(name); len(blamed) > 0 && n != nil && !n.faulty && n.tooDeep() {
			blamed = append(blamed, n.Filename)
		}
	}
	if len(blamed) > 0 {
		return blamed
	}
	var victims []string
	for _, name := range t.affected {
		switch n := after.node(name); {
		case n == nil:
		case !n.faulty:
			report(n) // its warnings
		case !before.node(name).faulty:
			report(n)
			victims = append(victims, name)
		}
	}
	for _, name := range reach(victims, t.uses) {
		blamed = append(blamed, t.touched[name]...)
	}
	return blamed
}

// uses returns the names that a prefab extends or contains, after the changes.
// If any of them is gone, that is the fault, and it returns only those.
func (t *trial) uses(name string) []string {
	var names, gone []string
	if s := t.files.byName[name]; s != nil {
		for used := range s.Uses {
			if names = append(names, used.Text); t.files.byName[used.Text] == nil && t.touched[used.Text] != nil {
				gone = append(gone, used.Text)
			}
		}
	}
	if gone != nil {
		return gone
	}
	return names
}
