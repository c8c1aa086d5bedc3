package prefab

import (
	"fmt"
	"maps"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/prefabfile"
	"github.com/muster/muster/internal/suggest"
)

// A ref is an @ path in a value. The value holds a placeholder with its number in
// the recipe's refList, which each spawn replaces with an entity of its own.
type ref struct {
	literal.Ref
	in *source // It is nil for a spawn's overrides.
	// climb leads from the entity with the value to where the steps begin. On a
	// child line that is one more than Up.
	climb int
	// to is where the steps lead, unless the ref has a ^. Then that depends on
	// the prefab that it reaches; see node.outer.
	to target
}

// A target is a descendant of a prefab's root, or the root itself.
type target struct {
	offset int   // It comes this many entities after the root, in the order placed.
	lines  []int // These are the child lines that lead there, inherited ones counted.
}

// A refList numbers the refs of a recipe. It goes on from the list of the recipe
// that it was made from.
type refList struct {
	before *refList
	first  int
	refs   []*ref
}

func (l *refList) len() int {
	if l == nil {
		return 0
	}
	return l.first + len(l.refs)
}

// find returns the ref that an entity is the placeholder of, or nil.
func (l *refList) find(id core.ID) *ref {
	number, ok := literal.RefNumber(id)
	if !ok || number >= uint64(l.len()) {
		return nil
	}
	for number < uint64(l.first) {
		l = l.before
	}
	return l.refs[int(number)-l.first]
}

// An escape is a ref that leaves a prefab, and has some levels still to climb.
type escape struct {
	*ref
	left int
}

// maxEscapes bounds the escapes of all the prefabs together, since each prefab
// lists those of all that it contains.
const maxEscapes = 1 << 24

// ambiguous stands for the line of a name that several children have.
const ambiguous = -1

// childNamed returns the line of n's child with a name.
func (n *node) childNamed(name string) (line int, ok bool) {
	for ; n != nil; n = n.base {
		if n.byName == nil {
			n.indexNames()
		}
		if own, found := n.byName[name]; found && ok {
			return ambiguous, true
		} else if found {
			line, ok = own, true
		}
	}
	return line, ok
}

func (n *node) indexNames() {
	n.byName = make(map[string]int, len(n.children))
	for i, child := range n.children {
		name, named := child.name()
		if _, twice := n.byName[name]; named && twice {
			n.byName[name] = ambiguous
		} else if named {
			n.byName[name] = n.inherited + i
		}
	}
	if n.Imported != nil && len(n.children) == len(n.Imported.Children) {
		for i, child := range n.Imported.Children {
			n.byName[child.Key] = i
		}
	}
}

// child returns the child of a line, inherited ones counted.
func (n *node) child(line int) *recipe {
	for line < n.inherited {
		n = n.base
	}
	return n.children[line-n.inherited]
}

func (n *node) childCount() int { return n.inherited + len(n.children) }

// descend follows steps down from the root of n, which is not broken. If it
// cannot, it says why and at which step.
func (c *compiler) descend(n *node, steps []literal.Step) (to target, _ *prefabfile.Problem) {
	for _, step := range steps {
		line, ok := step.Place-1, step.Place <= n.childCount()
		if step.Place == 0 {
			line, ok = n.childNamed(step.Name)
		}
		if !ok || line == ambiguous {
			return target{}, &prefabfile.Problem{Offset: step.Offset, Msg: c.noChild(n, step, ok)}
		}
		child := n.child(line)
		n, to = child.node, target{to.offset + int(child.offset), append(to.lines, line)}
	}
	return to, nil
}

func (c *compiler) noChild(n *node, step literal.Step, several bool) string {
	owner, name := literal.Show(n.Name.Text), literal.Show(step.Name)
	switch {
	case step.Place > 0:
		return fmt.Sprintf("prefab %s has no child #%d, but only %d", owner, step.Place, n.childCount())
	case several:
		return fmt.Sprintf("prefab %s has several children named %s; give one a name of its own with Name.p0=", owner, name)
	}
	msg := fmt.Sprintf("prefab %s has no child named %s", owner, name)
	if c.searched += n.childCount(); c.searched > maxSearched {
		return msg
	}
	return msg + suggest.Hint(step.Name, func(yield func(string) bool) {
		for ; n != nil; n = n.base {
			for name := range maps.Keys(n.byName) {
				if !yield(name) {
					return
				}
			}
		}
	})
}

// maxSearched bounds the children's names that one compiler reads for hints.
const maxSearched = 2_000_000

// resolve follows the refs of n's own file, and those that reach n from inside.
func (c *compiler) resolve(n *node, own []*ref) {
	if n.base != nil {
		c.passOn(n, n.base.escapes, 0, n.Extends)
	}
	for _, r := range own {
		if n.problems.Full(false) {
			return
		}
		if r.Up > 0 {
			n.escapes = append(n.escapes, escape{r, r.Up})
		} else if to, problem := c.descend(n, r.Steps); problem != nil {
			n.problems.Add(*problem)
		} else {
			r.to = to
		}
	}
	seen := map[*node]bool{}
	for i, child := range n.children {
		if len(child.node.escapes) > 0 && !seen[child.node] {
			seen[child.node] = true
			c.passOn(n, child.node.escapes, 1, n.Children[i].Name)
		}
	}
	if len(seen) > 0 { // Several children may contain one prefab.
		n.escapes = distinct(n.escapes)
	}
}

// passOn takes in the escapes of a prefab that a line of n names, some levels down.
func (c *compiler) passOn(n *node, escapes []escape, levels int, line prefabfile.Token) {
	if c.escapes += len(escapes); c.escapes > maxEscapes && len(escapes) > 0 {
		n.problems.Errorf(line.Offset, "the prefabs together pass on more references with ^ than the limit of %d", maxEscapes)
		return
	}
	for _, e := range escapes {
		if e.left -= levels; e.left > 0 {
			n.escapes = append(n.escapes, e)
			continue
		}
		to, problem := c.descend(n, e.Steps)
		if n.outer == nil {
			n.outer = map[*ref]target{}
		}
		if n.outer[e.ref] = to; problem != nil && !n.problems.Full(false) {
			row, column := e.in.Locate(e.Offset)
			n.problems.Errorf(line.Offset, "%s at %s:%d:%d leads here, but %s", literal.Shorten(e.String(), 60), e.in.Filename, row, column, problem.Msg)
		}
	}
}

func distinct(escapes []escape) (list []escape) {
	seen := make(map[escape]bool, len(escapes))
	for _, e := range escapes {
		if !seen[e] {
			list, seen[e] = append(list, e), true
		}
	}
	return list
}

// targetFrom returns where r's steps lead, given the last child that it climbed out of.
func (r *ref) targetFrom(last *recipe) target {
	if r.Up == 0 {
		return r.to
	}
	return last.in.outer[r]
}
