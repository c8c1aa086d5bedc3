package deep_test

import (
	"reflect"
	"testing"

	"github.com/muster/muster/internal/deep"
)

type tree struct {
	children []tree
	labels   map[string][2][]int
	shared   *int
	own      counter
}

type counter struct{ n *int }

func (c counter) Clone() counter {
	if c.n == nil {
		return c
	}
	return counter{new(*c.n)}
}

func TestDetach(t *testing.T) {
	build := func(shared *int) tree {
		return tree{[]tree{{labels: map[string][2][]int{"a": {{1}, {}}}}}, nil, shared, counter{new(1)}}
	}
	original := build(new(1))
	twin := original
	deep.For(reflect.TypeFor[tree]())(reflect.ValueOf(&twin).UnsafePointer())
	if !reflect.DeepEqual(twin, original) || twin.shared != original.shared {
		t.Fatal("the copy differs")
	}
	twin.children[0].labels["a"][0][0], *twin.own.n = 2, 2
	if !reflect.DeepEqual(original, build(original.shared)) {
		t.Fatal("changing the copy changed the original")
	}
}

func TestPlainTypesNeedNothing(t *testing.T) {
	type plain struct {
		A [3]string
		F func()
		P *[]int
	}
	if deep.For(reflect.TypeFor[plain]()) != nil {
		t.Fatal("a type with no slice or map has a Detacher")
	}
}

type brain interface{ Clone() brain }

type mood struct{ n int }

func (m *mood) Clone() brain { return new(*m) }

type mesh struct{ n int }

func (m *mesh) Clone() *mesh { return new(*m) }

func TestPointersAndInterfacesWithACloneMethod(t *testing.T) {
	type holder struct {
		B, NoB brain
		M, NoM *mesh
	}
	original := holder{B: &mood{1}, M: &mesh{2}}
	twin := original
	deep.For(reflect.TypeFor[holder]())(reflect.ValueOf(&twin).UnsafePointer())
	if !reflect.DeepEqual(twin, original) || twin.B == original.B || twin.M == original.M {
		t.Fatal("the copy differs, or shares what has a Clone method")
	}
}
