package prefab

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/origin"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/internal/suggest"
	"github.com/muster/muster/registry"
)

const (
	maxDepth    = 64 // steps in a chain of extends, or of child
	maxEntities = prefabfile.MaxEntities
	maxLinks    = prefabfile.MaxLinks
	maxHints    = 100 // searches for a near prefab name in one report, since each reads every name
)

var errTooMany = errors.New("one spawn would make more entities than the limit of 1,000,000")

// A node is a prefab with the files that it uses followed, and its values bound
// to a World's types. Nodes form a graph without cycles, whose size is that of the files.
type node struct {
	*source
	recipe    *recipe   // the prefab's own entity
	written   int       // how many of its parts come from a line; the rest are required by those
	base      *node     // or nil
	children  []*recipe // one for each of its own child lines; the base's come first
	inherited int       // how many children the base has
	links     []*link   // inherited ones too
	uses      []*node   // the base and the children's prefabs
	lastUser  *node     // keeps repeated lines out of uses

	connected bool            // a ref or a link is somewhere in its tree
	byName    map[string]int  // the lines of its own children; made on first use
	escapes   []escape        // the refs inside it that climb above its root
	outer     map[*ref]target // where the refs lead that climb from its own children to its root
	roster    *origin.Roster  // made on first use

	extendsDepth, childDepth int
	entities                 int   // in one spawn, or maxEntities+1
	linkCount                int   // in one spawn, or maxLinks+1
	listBytes                int64 // of the descendants' lists in one spawn, or maxListBytes+1

	problems prefabfile.Problems
	missing  []prefabfile.Token // names of no prefab
	faulty   bool               // its own file has an error
	broken   bool               // it, or something it uses, is faulty
	building bool
	reported bool // a spawn has logged its warnings
}

func (n *node) tooDeep() bool { return n.extendsDepth > maxDepth || n.childDepth > maxDepth }

func (n *node) lineOf(t prefabfile.Token) int {
	line, _ := n.Locate(t.Offset)
	return line
}

// A compiler builds nodes on demand and keeps them. The library must be locked
// while it does. Without a World it only follows extends and child lines.
type compiler struct {
	world  *registry.World
	files  catalog
	strict bool
	nodes  map[string]*node
	stack  []*node // those being built
	lists  listSizes

	rosters           map[*origin.Roster]*node
	searched, escapes int // These count towards maxSearched and maxEscapes.
}

func (l *Library) compiler(w *registry.World, files catalog) *compiler {
	return &compiler{world: w, files: files, strict: l.strict, nodes: map[string]*node{}, lists: listSizes{}}
}

// node returns the prefab with that name, or nil.
func (c *compiler) node(name string) *node {
	if n := c.nodes[name]; n != nil {
		return n
	}
	s := c.files.byName[name]
	if s == nil && name == prefabfile.Blank {
		s = blankSource()
	} else if s == nil {
		return nil
	}
	n := &node{source: s, entities: 1, building: true}
	c.nodes[name] = n
	c.stack = append(c.stack, n)
	c.inherit(n)
	var refs []*ref
	n.recipe = c.bindComponents(n, &refs)
	left := maxListBytes - n.listBytes
	values := valueReader{problems: &n.problems, in: s, into: n.recipe, found: &refs, left: &left}
	if n.Imported != nil {
		n.recipe = c.bindImported(n.recipe, &n.Imported.Root, values)
		n.recipe.pins, n.written = nil, len(n.recipe.parts)
	}
	if c.addChildren(n, values) && c.world != nil {
		c.bindLinks(n, values)
		c.resolve(n, refs)
		n.connected = n.connected || len(refs) > 0 || len(n.links) > 0
	}
	c.stack = c.stack[:len(c.stack)-1]
	n.building = false
	n.faulty = len(n.missing) > 0 || slices.ContainsFunc(n.problems.List, func(p prefabfile.Problem) bool { return p.Fails(c.strict) })
	n.broken = n.broken || n.faulty
	return n
}

func (c *compiler) inherit(n *node) {
	if n.Extends.Text == "" {
		return
	}
	if n.base = c.follow(n, n.Extends, "extends"); n.base == nil {
		return
	}
	n.extendsDepth, n.childDepth, n.entities = n.base.extendsDepth+1, n.base.childDepth, n.base.entities
	n.listBytes, n.linkCount, n.links = n.base.listBytes, n.base.linkCount, n.base.links
	n.inherited, n.connected = n.base.childCount(), n.base.connected
	if n.extendsDepth == maxDepth+1 {
		n.problems.Errorf(n.Extends.Offset, "extends nests deeper than the limit of %d", maxDepth)
	}
}

// addChildren reports a limit only in the prefab that first passes it. Those
// that use that prefab are broken already. It counts first, so that a prefab past
// the limit is refused before its overrides are read. It returns whether n has all
// its descendants, so that paths to them can be followed.
func (c *compiler) addChildren(n *node, values valueReader) (whole bool) {
	offset := n.entities
	for _, line := range n.Children {
		child := c.follow(n, line.Name, "child")
		if child == nil {
			continue
		}
		if child.childDepth == maxDepth && n.childDepth <= maxDepth {
			n.problems.Errorf(line.Name.Offset, "children nest deeper than the limit of %d", maxDepth)
		}
		if max(n.entities, child.entities) <= maxEntities && n.entities+child.entities > maxEntities {
			n.problems.Errorf(line.Name.Offset, "%v", errTooMany)
		}
		n.childDepth = max(n.childDepth, child.childDepth+1)
		n.entities = min(n.entities+child.entities, maxEntities+1)
		n.addLinks(child.linkCount, line.Name)
	}
	if n.entities > maxEntities || n.linkCount > maxLinks || n.listBytes > maxListBytes || n.tooDeep() {
		return false
	}
	n.children = make([]*recipe, 0, len(n.Children))
	for i, line := range n.Children {
		child := c.nodes[line.Name.Text]
		if child == nil || child.building {
			continue
		}
		s := c.bindChild(n, i, child, values)
		s.in, s.offset = n, int32(offset)
		n.children, offset, n.connected = append(n.children, s), offset+child.entities, n.connected || child.connected
		if *values.left >= 0 {
			c.addLists(n, c.listsIn(s.parts...), child.listBytes, line.Name)
		}
		if values.stopped() || n.listBytes > maxListBytes {
			return false
		}
	}
	return !n.broken && len(n.children) == len(n.Children) && n.complete()
}

// follow returns the prefab that a line of n names, or records why it cannot.
func (c *compiler) follow(n *node, name prefabfile.Token, key string) *node {
	target := c.node(name.Text)
	switch {
	case target == nil:
		if len(n.missing) < prefabfile.MaxProblems {
			n.missing = append(n.missing, name)
		}
		return nil
	case target.building:
		if !n.problems.Full(false) {
			n.problems.Errorf(name.Offset, "this %s forms a cycle: %s", key, chain(c.stack[slices.Index(c.stack, target):], name.Text))
		}
		return nil
	}
	if target.lastUser != n {
		n.uses, target.lastUser = append(n.uses, target), n
	}
	n.broken = n.broken || target.broken
	return target
}

// chain writes "A -> B -> last", leaving out the middle of a very long one.
func chain(path []*node, last string) string {
	var b strings.Builder
	for i := 0; i < len(path); i++ {
		if i == maxDepth/2 && len(path) > maxDepth+1 {
			b.WriteString("… -> ")
			i = len(path) - maxDepth/2
		}
		b.WriteString(literal.Shorten(path[i].Name.Text, 60) + " -> ")
	}
	return b.String() + literal.Shorten(last, 60)
}

// A survey reports the problems of nodes and of all they use, each once.
type survey struct {
	*compiler
	rep   *report
	seen  map[*node]bool
	path  []*node
	hints int
}

func (c *compiler) survey(rep *report) *survey {
	return &survey{compiler: c, rep: rep, seen: map[*node]bool{}}
}

func (s *survey) visit(n *node) {
	if s.seen[n] || n.reported && !n.broken {
		return
	}
	s.seen[n], n.reported = true, true
	s.path = append(s.path, n)
	s.own(n)
	for _, used := range n.uses {
		s.visit(used)
	}
	s.path = s.path[:len(s.path)-1]
}

// own reports the problems of n's file, which is last in s.path.
func (s *survey) own(n *node) {
	problems := slices.Clone(n.problems.List)
	for _, name := range n.missing {
		msg := fmt.Sprintf("%v %s (%s)", ErrNotFound, literal.Show(name.Text), chain(s.path, name.Text))
		if s.hints++; s.hints <= maxHints {
			msg += suggest.Hint(name.Text, s.namesBut(n.Name.Text))
		}
		problems = append(problems, prefabfile.Problem{Offset: name.Offset, Msg: msg, Err: prefabfile.Missing{Name: name.Text, Err: ErrNotFound}})
	}
	s.rep.add(n.source, problems, s.strict)
}

func (c *compiler) namesBut(except string) func(func(string) bool) {
	return func(yield func(string) bool) {
		for name := range maps.Keys(c.files.byName) {
			if name != except && !yield(name) {
				return
			}
		}
	}
}
