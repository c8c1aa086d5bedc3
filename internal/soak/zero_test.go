package soak_test

import (
	"io"
	"io/fs"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// argument returns a usable value of a type. If plain, numbers and ids are zero.
func argument(t reflect.Type, plain bool) reflect.Value {
	w := registry.NewWorld()
	usable := []any{w, new(registry.Commands), system.Spec{Name: "x", Run: func(*system.Frame) error { return nil }}}
	if !plain {
		usable = append(usable, w.Create(), 1, "x", registry.TypeID(1), w.Snapshot(nil))
	}
	for _, v := range usable {
		if reflect.TypeOf(v) == t {
			return reflect.ValueOf(v)
		}
	}
	switch {
	case t == reflect.TypeFor[io.Reader]():
		return reflect.ValueOf(strings.NewReader("name = x"))
	case t == reflect.TypeFor[fs.FS]():
		return reflect.ValueOf(fstest.MapFS{"x/x.prefab": {Data: []byte("name = x")}})
	case t.Kind() == reflect.Func:
		return reflect.MakeFunc(t, func([]reflect.Value) (results []reflect.Value) {
			for out := range t.Outs() {
				results = append(results, reflect.Zero(out))
			}
			return results
		})
	}
	return reflect.Zero(t)
}

// call calls f, and then the loops and cancel functions that it returns.
func call(f reflect.Value, plain bool) {
	args := make([]reflect.Value, f.Type().NumIn())
	if f.Type().IsVariadic() {
		args = args[:len(args)-1]
	}
	for i := range args {
		args[i] = argument(f.Type().In(i), plain)
	}
	for _, result := range f.Call(args) {
		if result.Kind() == reflect.Func && !result.IsNil() {
			call(result, plain)
		}
	}
}

func TestZeroValuesWorkOrExplainThemselves(t *testing.T) {
	type p = position
	for _, zero := range []any{
		new(registry.World), new(registry.Component[p]), new(registry.Relation[p]), new(registry.Bundle[unit]),
		new(registry.Commands), new(view.Query), new(view.View[p]), new(view.View2[p, p]), new(view.View3[p, p, p]),
		new(view.View4[p, p, p, p]), new(view.View5[p, p, p, p, p]), new(view.View6[p, p, p, p, p, p]),
		new(view.View7[p, p, p, p, p, p, p]), new(view.View8[p, p, p, p, p, p, p, p]),
		new(system.Scheduler), new(system.Events[p]), new(system.Reader[p]), new(system.Frame),
		new(prefab.Library), new(prefab.Prefab),
	} {
		typ := reflect.TypeOf(zero)
		for m := range typ.Methods() {
			for _, plain := range []bool{true, false} {
				func() {
					defer func() {
						v := recover()
						_, explained := v.(error)
						if _, raw := v.(runtime.Error); raw || v != nil && !explained {
							t.Errorf("%v.%s, with plain arguments %v: %v", typ, m.Name, plain, v)
						}
					}()
					call(reflect.New(typ.Elem()).Method(m.Index), plain)
				}()
			}
		}
	}
}
