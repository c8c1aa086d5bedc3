package prefab

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/internal/treepath"
	"github.com/muster/muster/registry"
)

// Write turns an entity and its descendants into prefab files, by filename, from
// which Spawn(name) makes an equal tree. The root is named name; if that is empty
// it keeps its Name, or is called "Entity". Each different descendant gets a
// file too, whose prefab's name starts with the root's and a dot.
//
// A reference to an entity of the tree is written as an @ path, and the links
// among them as link lines, so each instance gets its own. A reference to any other
// entity stays a UUID, and a link to one is left out.
//
// Fields at their defaults are left out. So are unexported fields, those tagged
// `prefab:"-"` or `save:"-"`, and unregistered types, which a comment
// lists. Write fails on a value that the format cannot hold, such as a NaN, a line
// break or a map, and on a tree past the format's limits.
func Write(w *registry.World, e registry.Entity, name string) (map[string][]byte, error) {
	if !w.Alive(e) {
		return nil, fmt.Errorf("write prefab of %v: %w", e, registry.ErrDead)
	}
	wr := writer{
		world: w, tree: treepath.New(w, e), root: cmp.Or(name, w.Name(e), "Entity"),
		files: map[string][]byte{}, byBody: map[string]string{}, taken: map[string]int{},
	}
	stem := wr.unique(rootStem(wr.root))
	body, err := wr.body(e, 0)
	var links string
	if err == nil {
		links, err = wr.links(e)
	}
	if err == nil {
		err = wr.file(stem, wr.root, body+links)
	}
	if err != nil {
		return nil, fmt.Errorf("write prefab %s: %w", literal.Show(wr.root), err)
	}
	return wr.files, nil
}

type writer struct {
	world    *registry.World
	tree     *treepath.Tree
	root     string
	files    map[string][]byte
	byBody   map[string]string // the prefab that has these lines after its name
	taken    map[string]int    // how often each file stem was asked for
	entities int
}

func (wr *writer) file(stem, name, body string) error {
	quoted, err := literal.Quote(name)
	text := "name = " + quoted + "\n" + body
	if len(text) > prefabfile.MaxSize {
		return fmt.Errorf("a file would be larger than the limit of %d MiB", prefabfile.MaxSize>>20)
	}
	wr.files[stem+".prefab"] = []byte(text)
	return err
}

// body returns the lines for e that follow the name.
func (wr *writer) body(e registry.Entity, depth int) (string, error) {
	if depth > maxDepth {
		return "", fmt.Errorf("children nest deeper than the limit of %d", maxDepth)
	}
	if wr.entities++; wr.entities > maxEntities {
		return "", errTooMany
	}
	var b strings.Builder
	if !registry.Has[registry.Name](wr.world, e) {
		b.WriteString("without = Name\n")
	}
	parts := partsOf(wr.world, e)
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(a.name, b.name) })
	for _, p := range parts {
		line, err := p.line("component", "", wr.tree.From(e))
		if err != nil {
			return "", fmt.Errorf("entity %v: %w", e, err)
		}
		b.WriteString(line)
	}
	for child := range wr.world.Children(e) {
		line, err := wr.child(child, depth+1)
		if err != nil {
			return "", err
		}
		b.WriteString(line)
	}
	return b.String(), nil
}

// links returns the link lines of the whole tree, for the root's file.
func (wr *writer) links(root registry.Entity) (string, error) {
	links, path := wr.tree.Links(), wr.tree.From(root)
	if len(links) > maxLinks {
		return "", errors.New("the tree has more links than the limit of 1,000,000")
	}
	var b strings.Builder
	for i, l := range links {
		if l.Relation.Name() == "" && i > 0 && links[i-1].Relation == l.Relation {
			continue
		}
		source, _ := path(l.Source)
		target, _ := path(l.Target)
		p := part{componentType: typeOf(l.Relation), value: l.Relation.Value(l.Value)}
		line, err := p.line("link", source.String()+" -> "+target.String(), path)
		if err != nil {
			return "", fmt.Errorf("the link from entity %v to %v: %w", l.Source, l.Target, err)
		}
		b.WriteString(line)
	}
	return b.String(), nil
}

// child returns the child line for e, and writes its file unless an equal
// entity has one.
func (wr *writer) child(e registry.Entity, depth int) (string, error) {
	body, err := wr.body(e, depth)
	if err != nil {
		return "", err
	}
	name, ok := wr.byBody[body]
	if !ok {
		prefix := rootStem(wr.root) + "."
		stem := wr.unique(prefix + fileStem(cmp.Or(wr.world.Name(e), "Child")))
		name = wr.root + "." + strings.TrimPrefix(stem, prefix)
		wr.byBody[body] = name
		if err := wr.file(stem, name, body); err != nil {
			return "", err
		}
	}
	line, err := literal.Quote(name)
	if err == nil && registry.Has[registry.Name](wr.world, e) {
		var own string
		if own, err = literal.Quote(wr.world.Name(e)); err != nil {
			err = fmt.Errorf("entity %v: Name: %w", e, err)
		}
		line += ": Name.p0=" + own
	}
	return "child = " + line + "\n", err
}

// unique numbers a stem that has been used, in any letter case.
func (wr *writer) unique(stem string) string {
	folded := strings.ToLower(strings.ToUpper(stem))
	if wr.taken[folded]++; wr.taken[folded] > 1 {
		return stem + "." + strconv.Itoa(wr.taken[folded])
	}
	return stem
}

// fileStem makes a name safe as a filename on every system. It has no dots.
func fileStem(name string) string {
	stem := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, strings.TrimSuffix(literal.Shorten(name, 28), "…"))
	if slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "COM", "LPT"}, strings.TrimRight(strings.ToUpper(stem), "0123456789")) {
		stem += "_" // a device on Windows
	}
	return stem
}

// rootStem is fileStem for the start of a filename. That cannot be _, since go:embed
// leaves such files out.
func rootStem(name string) string {
	stem := fileStem(name)
	if stem == "" || stem[0] == '_' {
		return "Prefab" + stem
	}
	return stem
}

// line returns the line for p under a key: any ends of a link, and then the fields
// that differ from the default.
func (p part) line(key, ends string, path func(core.ID) (literal.Ref, bool)) (string, error) {
	switch {
	case p.goType == reflect.TypeFor[registry.Name]() && ends == "":
		return "", nil
	case p.name == "":
		return "// left out, as it is not registered: " + literal.Printable(p.goType.String()) + "\n", nil
	}
	line, err := literal.Quote(p.name)
	if err != nil {
		return "", err
	}
	separator, values := ": ", literal.Writer{Ref: path, SkipsTransient: true}
	if ends != "" {
		line, separator = line+separator+ends, " / "
	}
	for _, f := range differences(p.goType, p.value, p.core.Default()) {
		if f.Transient {
			continue
		}
		text, err := values.Format(f.In(p.value))
		if err != nil {
			return "", fmt.Errorf("%s: %w", p.label(f), err)
		}
		if len(f.Index) > 0 {
			text = f.Name + "=" + text
		}
		line += separator + text
		separator = " / "
	}
	return key + " = " + line + "\n", nil
}
