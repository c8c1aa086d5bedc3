package core

import (
	"slices"

	"github.com/muster/muster/archetype"
)

// A plan is a query worked out for the World's present types. It grows with
// the tables, and is replaced when one of its types appears or becomes sparse.
type plan struct {
	tables  []*archetype.Table // These may match, and are in order of iteration.
	sources []source           // For each of tables, there is one for each column.
	columns []*Type            // A type that does not exist is nil.
	plain   bool               // Every row of tables matches, and holds all the columns.
	fits    []fit              // It is indexed by table id.

	literals   []literal   // There is one for each of query.conditions.
	clauses    [][]literal // An entity matches if a literal of each clause holds.
	rowClauses [][]literal // These are the clauses that a table alone may not decide.
	drivers    []*Type     // Every match has these sparse types.
	union      []literal   // Every match is in one of this clause's sparse sets.
	link       *literal    // Every match has this link.
	tabular    bool        // Some column is in the tables.
	// firstTabular is the first column in the tables that every match has, or -1.
	firstTabular int

	ordered    int // It has seen this much of tableSet.order.
	orderStamp uint64
	backlog    backlog
}

type literal struct {
	op     Op
	typ    *Type
	sparse bool
	target int
}

// A source says where a table keeps a column's values.
type source struct {
	base   *Pointer // It points to nil for an absent value.
	stride uintptr
}

// absent is the base of a column that a table lacks.
var absent Pointer

type verdict uint8

const (
	no verdict = iota
	yes
	perRow
)

type fit struct {
	verdict verdict
	place   int32 // This is its index in plan.tables.
}

// current returns the query's plan, up to date. It is safe among readers.
func (q *query) current() *plan {
	if q.stamp.Load() != q.w.tables.planStamp {
		q.refresh()
	}
	return q.plan
}

func (q *query) refresh() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.stamp.Load() == q.w.tables.planStamp {
		return
	}
	if q.plan == nil || q.outdated() {
		q.plan = q.newPlan()
	}
	q.plan.extend(q.w)
	q.publishColumns()
	q.stamp.Store(q.w.tables.planStamp)
}

// publishColumns sets q.onlyColumns, if that applies by now.
func (q *query) publishColumns() {
	if q.onlyColumns.Load() == nil && !slices.ContainsFunc(q.plan.literals[:len(q.terms)], func(l literal) bool {
		return l.op != Column || l.typ == nil || l.typ == q.w.types.disabled
	}) {
		types := new([MaxColumns]*Type)
		copy(types[:], q.plan.columns)
		q.onlyColumns.Store(types)
	}
}

func (q *query) resolve(term Term) literal {
	l := literal{op: term.Op}
	if term.ByID {
		l.typ = q.w.TypeByID(uint32(term.Ref))
	} else {
		l.typ = q.w.Lookup(Key(term.Ref))
	}
	l.sparse = l.typ != nil && l.typ.sparse || term.Op == AnyComponent && len(q.w.sparse.types) > 0
	return l
}

// conditions returns the terms, with the one against disabled entities if it applies.
func (q *query) conditions(room []Term) []Term {
	if !q.skipsDisabled() {
		return q.terms
	}
	return append(append(room, q.terms...), Term{Op: Without, ByID: true, Ref: uintptr(q.w.types.disabled.id)})
}

func (q *query) outdated() bool {
	terms := q.conditions(make([]Term, 0, 16))
	if len(terms) != len(q.plan.literals) {
		return true
	}
	for i, term := range terms {
		if l, old := q.resolve(term), q.plan.literals[i]; l.typ != old.typ || l.sparse != old.sparse {
			return true
		}
	}
	return false
}

func (q *query) newPlan() *plan {
	terms := q.conditions(nil)
	p := &plan{literals: make([]literal, len(terms)), fits: make([]fit, 1), firstTabular: -1}
	targets, scattered := 0, false
	for i, term := range terms {
		l := q.resolve(term)
		if l.op == LinkedTo {
			l.target = targets
			targets++
		}
		p.literals[i] = l
		if l.op == Column || l.op == Optional {
			if p.firstTabular < 0 && l.op == Column && l.typ != nil && !l.sparse {
				p.firstTabular = len(p.columns)
			}
			p.columns = append(p.columns, l.typ)
			scattered = scattered || l.sparse
			p.tabular = p.tabular || !l.sparse
		}
		if term.Or {
			last := &p.clauses[len(p.clauses)-1]
			*last = p.literals[i-len(*last) : i+1]
		} else if l.op != Optional && l.op != IncludeDisabled {
			p.clauses = append(p.clauses, p.literals[i:i+1])
		}
	}
	for _, clause := range p.clauses {
		if !slices.ContainsFunc(clause, func(l literal) bool { return l.sparse }) {
			continue
		}
		p.rowClauses = append(p.rowClauses, clause)
		switch l := &clause[0]; {
		case isUnion(clause):
			p.union = clause
		case len(clause) > 1:
		case l.op == Column || l.op == With:
			p.drivers = append(p.drivers, l.typ)
		case l.op == LinkedTo:
			p.link = l
		}
	}
	p.plain = p.rowClauses == nil && !scattered
	return p
}

// extend takes in the tables that are new since the last call.
func (p *plan) extend(w *World) {
	for _, t := range w.tables.all[len(p.fits):] {
		p.fits = append(p.fits, fit{verdict: p.verdictOn(t)})
	}
	if p.orderStamp != w.tables.orderStamp {
		p.tables, p.sources, p.ordered, p.orderStamp = p.tables[:0], p.sources[:0], 0, w.tables.orderStamp
	}
	for _, id := range w.tables.order[p.ordered:] {
		if p.fits[id].verdict == no {
			continue
		}
		table := w.tables.all[id]
		p.fits[id].place = int32(len(p.tables))
		p.tables = append(p.tables, table)
		for _, t := range p.columns {
			s := source{base: &absent}
			if t != nil && t.base(id) != nil {
				if s = (source{&present, t.size}); t.size > 0 {
					s.base = &w.tables.info[id].bases[table.Column(t.id)]
				}
			}
			p.sources = append(p.sources, s)
		}
	}
	p.ordered = len(w.tables.order)
}

func (p *plan) verdictOn(t *archetype.Table) verdict {
	result := yes
	for _, clause := range p.clauses {
		best := no
		for i := range clause {
			if l := &clause[i]; l.holdsFor(t) {
				best = yes
				break
			} else if l.sparse {
				best = perRow
			}
		}
		if best == no {
			return no
		}
		result = max(result, best)
	}
	return result
}

// inSet reports whether l asks only whether an entity is in a sparse set.
func (l *literal) inSet() bool { return l.sparse && l.op != LinkedTo && l.op != AnyComponent }

// holdsFor reports whether l is true of every entity of a table.
func (l *literal) holdsFor(t *archetype.Table) bool {
	switch {
	case l.op == AnyComponent:
		return t.Mask() != archetype.Mask{}
	case l.sparse || l.op == Never || l.op == LinkedTo:
		return false
	}
	return (l.typ != nil && l.typ.base(t.ID()) != nil) != (l.op == Without)
}

// holds reports whether l is true of the live entity in a slot.
func (l *literal) holds(s *Selection, slot uint32) bool {
	w := s.query.w
	switch {
	case l.op == AnyComponent:
		return l.holdsFor(w.tables.all[w.tableOf(slot)]) || w.hasSparse(slot)
	case !l.sparse:
		return l.holdsFor(w.tables.all[w.tableOf(slot)])
	case l.op == LinkedTo:
		return l.typ.relation.Find(slot, w.Slot(s.targetAt(l.target))) != 0
	}
	return (l.typ.set.Find(slot) >= 0) != (l.op == Without)
}

// admits reports whether the live entity in a slot matches.
func (p *plan) admits(s *Selection, slot uint32) bool {
	if v := p.fits[s.query.w.tableOf(slot)].verdict; v != perRow {
		return v == yes
	}
clauses:
	for _, clause := range p.rowClauses {
		for i := range clause {
			if clause[i].holds(s, slot) {
				continue clauses
			}
		}
		return false
	}
	return true
}

func (w *World) hasSparse(slot uint32) bool {
	return slices.ContainsFunc(w.appendHeld(make([]*Type, 0, heldRoom), slot), func(t *Type) bool { return t.relation == nil })
}

// ready reports whether the values of s can be read with no call of prepare.
func (s *Selection) ready() bool {
	q := s.query
	return q != nil && q.stamp.Load() == q.w.tables.planStamp && q.w.types.watcher == nil
}

// prepare brings the plan up to date, and tells the World's watcher of the types
// that it reads.
func (s *Selection) prepare() {
	for _, t := range s.plan().columns {
		if t != nil {
			t.noteAccess(false)
		}
	}
}
