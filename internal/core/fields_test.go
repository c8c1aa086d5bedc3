package core

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/muster/muster/archetype"
	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/storage"
)

// ownerless gives the reason why a field of World is not among builtinOwners.
var ownerless = map[string]string{
	"loops":  "A Restore or Reset ends every loop.",
	"types":  "Registrations do not rewind.",
	"joined": "Its Owners follow the built-in ones in appendOwners.",
}

func TestEveryFieldOfTheWorldHasAnOwnerOrAReason(t *testing.T) {
	w := NewWorld(1, 0, MaxEntities)
	for f, v := range reflect.ValueOf(w).Elem().Fields() {
		owners := w.builtinOwners()
		owned := slices.ContainsFunc(owners[:], func(o Owner) bool {
			p := reflect.ValueOf(o)
			if p.Kind() == reflect.Struct {
				p = p.FieldByName("state")
			}
			return p.Type().Elem() == f.Type && p.Pointer() == v.Addr().Pointer()
		})
		if owned == (ownerless[f.Name] != "") {
			t.Errorf("World.%s must be either among builtinOwners or in ownerless", f.Name)
		}
	}
}

// unwound lists, under its reason, each field that a Restore does not bring back.
var unwound = map[string]string{
	"It is a registration, a hook or a setting.": `
		Type.w Type.id Type.size Type.sparse Type.observed Type.mark Type.hooks Type.layout Type.detach Type.goType
		Type.name Type.aliases Type.initial Type.raw Type.cascade Type.isResource Type.isComponent Type.wasResource
		Type.key Type.exclusive Type.asksFor Type.Saving Type.required Type.announced Type.stockName Type.lent Type.indexes Index.typ Index.hash
		Index.limit Index.reserved Relation.layout Relation.zero relationSet.types relationSet.cascades sparseSets.types
		changeSet.tracked changeSet.removalsWanted typeChanges.compared hookState.onParent tableSet.types tableInfo.reserved`,
	"Tables are never unmade, and this only describes them.": `
		tableSet.graph tableInfo.bases tableInfo.main tableInfo.spill columnIndex.bases columnIndex.first columnIndex.partial columnIndex.tables`,
	"It is a cache, or follows from other fields.": `
		Type.fastPaths Type.adding Type.dropping tableInfo.recent tableInfo.watchers tableInfo.watcherStamp tableInfo.wanted Paged.solid Type.zero
		indexSet.blocks Buckets.retired Index.liveKeys
		querySet.blocks querySet.cells querySet.n`,
	"It only grows, so that no stamp or handle is used twice.": `
		Index.jumps Tree.version Callbacks.issued tableSet.orderStamp tableSet.planStamp pending.born pending.round`,
	"It is work that waits for a loop, which a Restore carries out.": `
		pending.touched pending.retouched pending.stashed pending.vacated pending.grown pending.disturbed pending.unlinked pending.shrink
		Type.holes Type.stash tableInfo.births tableInfo.offset Set.retired`,
	"It belongs to a call in progress, which a Restore ends.": `
		hookState.removals hookState.dying hookState.arrivals hookState.parents hookState.resetting Type.unannounced Type.splits
		indexSet.written indexSet.unbuilt`,
	"A copy leaves out what has been forgotten.": "Removals.forgotten",
	"The model tests of package view rewind it.": "indexState.shadow indexState.rewritten indexState.listed indexState.failed",
	"It is a lock.":     "querySet.mu typeChanges.writing Index.writing",
	"It holds nothing.": "querySet.Exempt resourceSet.Exempt",
}

// A portrait has, for each field of each struct, all that is not zero under it.
type portrait struct {
	fields map[string]string
	skip   map[string]bool // The value says whether the field was met.
}

func portraitOf(w *World) portrait {
	p := portrait{map[string]string{}, map[string]bool{}}
	for _, names := range unwound {
		for _, name := range strings.Fields(names) {
			p.skip[name] = false
		}
	}
	for name := range ownerless {
		p.skip["World."+name] = false
	}
	p.describe(reflect.ValueOf(w).Elem())
	for _, t := range w.Types() {
		p.describe(reflect.ValueOf(t).Elem())
	}
	delete(p.fields, "World.pending")
	delete(p.fields, "World.hooks")
	delete(p.fields, "World.resources")
	delete(p.fields, "World.queries")
	delete(p.fields, "World.relations") // Each field of these five is declared by itself.
	return p
}

func (p portrait) describe(v reflect.Value) (text string) {
	part := func(name, s string) {
		if s != "" {
			text += name + "(" + s + ")"
		}
	}
	switch x := reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Interface().(type) {
	case *archetype.Table:
		return strings.Trim(fmt.Sprint(x.Keys()), "[]")
	case *storage.SparseSet:
		return strconv.Itoa(x.Cells())
	case *storage.Arena:
		return strconv.Itoa(x.Len())
	case *Pointer:
		if *x != nil {
			return fmt.Sprint(*(*int64)(*x)) // The test's one resource has this type.
		}
	}
	switch v.Kind() {
	case reflect.Struct:
		owner, _, _ := strings.Cut(v.Type().Name(), "[")
		if !strings.Contains(v.Type().PkgPath(), "muster") {
			return fmt.Sprint(v)
		}
		for f, field := range v.Fields() {
			name := owner + "." + f.Name
			if _, ok := p.skip[name]; ok {
				p.skip[name] = true
				continue
			}
			s := p.describe(field)
			part(f.Name, s)
			// The elements of a list are copied whole, so only the list must be seen to change.
			if !slices.Contains([]string{"cell", "link", "List", "Entry", "list"}, owner) {
				p.fields[name] += s
			}
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			part(strconv.Itoa(i), p.describe(v.Index(i)))
		}
	case reflect.Pointer:
		if !v.IsNil() {
			return p.describe(v.Elem())
		}
	default:
		if !v.IsZero() {
			return fmt.Sprint(v)
		}
	}
	return text
}

// A new field of an Owner or of Type fails this test until it is either listed
// in unwound, or changed by stir and brought back by Restore.
func TestEveryFieldRewindsOrHasAReason(t *testing.T) {
	w := NewWorld(1, 0, MaxEntities)
	w.KeepRemovals(func() bool { return true })
	for i := range probedTypes + 1 {
		sure(w.RegisterRaw(8, Registration{Name: "T" + strconv.Itoa(i), Sparse: true}))
	}
	sparse, table := w.sparse.types[probedTypes], sure(w.Register(reflect.TypeFor[int64](), Registration{Name: "N", Tracked: true}))
	likes := sure(w.RegisterRelation(KeyFor[[]int32](), reflect.TypeFor[int32](), Registration{Name: "Likes"}))
	late := sure(w.RegisterRaw(8, Registration{Name: "Late"}))
	table.NewIndex(func(p Pointer) (uint64, bool) { return uint64(*(*int64)(p)), true })
	stir := func(n int) {
		var ids []ID
		for i := range n {
			id := entity.MakeID(uint64(100*n+i)<<16|8<<12, 1<<63|1)
			if i%2 == 0 {
				id = w.Create()
			} else {
				must(w.Adopt(id))
			}
			put(table, id, 1)
			put(sparse, id, 1)
			w.OnDispose(id, nil, func(ID) {})
			if ids = append(ids, id); i > 0 {
				link(likes, ids[0], id)
				must(w.SetParent(id, ids[0]))
			}
		}
		table.Log().Merge(nil)
		w.NextTick()
		put(table, ids[0], 2)
		w.Destroy(ids[n-1], false)
		w.Destroy(ids[n-3], false)
		*(*int64)(table.PutResource()) = int64(n)
	}
	stir(8)
	var s Snapshot
	w.Snapshot(&s)
	before, changed := portraitOf(w), map[string]bool{}
	for _, change := range []func(){
		func() { stir(20); put(late, w.Create(), 1); w.entities.AdoptAll(nil, 0, 1) },
		w.Reset,
	} {
		change()
		for name, text := range portraitOf(w).fields {
			changed[name] = changed[name] || text != before.fields[name]
		}
		must(w.Restore(&s))
		for name, text := range portraitOf(w).fields {
			if text != before.fields[name] {
				t.Errorf("Restore did not bring back %s", name)
			}
		}
	}
	for name, ok := range changed {
		if !ok {
			t.Errorf("%s is neither changed by this test nor listed in unwound", name)
		}
	}
	for name, met := range before.skip {
		if !met {
			t.Errorf("%s is listed, but is no field", name)
		}
	}
}
