package registry_test

import (
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/muster/muster/registry"
)

type (
	pos    struct{ X, Y float64 }
	health struct{ N int }
	frozen struct{}
	bag    struct {
		Items []string
		Count map[string][]int
	}
	unit struct {
		P pos
		H health
	}
)

// storages runs f once for each storage, with the option that chooses it.
func storages(t *testing.T, f func(t *testing.T, storage ...registry.TypeOption)) {
	t.Run("tables", func(t *testing.T) { f(t) })
	t.Run("sparse", func(t *testing.T) { f(t, registry.Sparse()) })
}

// worlds runs f on a World for each storage, with the test types registered.
func worlds(t *testing.T, f func(t *testing.T, w *registry.World)) {
	storages(t, func(t *testing.T, storage ...registry.TypeOption) {
		w := registry.NewWorld()
		register[pos](t, w, "pos", storage...)
		register[health](t, w, "health", storage...)
		register[frozen](t, w, "frozen", storage...)
		register[bag](t, w, "bag", storage...)
		f(t, w)
	})
}

func register[T any](t *testing.T, w *registry.World, name string, opts ...registry.TypeOption) *registry.Component[T] {
	t.Helper()
	c, err := registry.Register[T](w, name, opts...)
	ok(t, err)
	return c
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

// wantError checks that err wraps cause, unless that is nil, and mentions some words.
func wantError(t *testing.T, err, cause error, words ...string) {
	t.Helper()
	if err == nil || cause != nil && !errors.Is(err, cause) {
		t.Fatalf("got the error %v, want %v", err, cause)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Fatalf("%q does not mention %q", err, word)
		}
	}
}

// caught returns the error that f panics with, or nil.
func caught(f func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = r.(error)
		}
	}()
	f()
	return nil
}

func heapInUse() int {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}
