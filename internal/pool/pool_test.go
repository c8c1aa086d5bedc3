package pool

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/muster/muster/internal/testenv"
)

type jobFunc func(worker, task int)

func (f jobFunc) Do(worker, task int) { f(worker, task) }

func TestEachTaskRunsOnceOnAWorkerOfItsOwn(t *testing.T) {
	var g Group
	for workers := 1; workers <= 8; workers++ {
		for tasks := range 40 {
			runs := make([]int, tasks)
			inUse := make([]atomic.Bool, workers)
			p := g.Run(workers, tasks, jobFunc(func(worker, task int) {
				if inUse[worker].Swap(true) {
					panic("two tasks share a worker")
				}
				runtime.Gosched()
				runs[task]++
				inUse[worker].Store(false)
			}))
			if p != nil {
				t.Fatal(p)
			}
			for task, n := range runs {
				if n != 1 {
					t.Fatalf("%d workers: task %d of %d ran %d times", workers, task, tasks, n)
				}
			}
		}
	}
}

// A bubble fails if its goroutines deadlock or are left behind blocked.
func TestNestedRunsOverlapAndLeaveNoGoroutine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var outer Group
		var inner [3]Group
		var all sync.WaitGroup
		all.Add(12)
		p := outer.Run(3, 3, jobFunc(func(_, task int) {
			if p := inner[task].Run(4, 4, jobFunc(func(_, _ int) { all.Done(); all.Wait() })); p != nil {
				panic(p)
			}
		}))
		if p != nil {
			t.Fatal(p)
		}
	})
}

func TestLowestPanicComesBack(t *testing.T) {
	var g Group
	for range 200 {
		p := g.Run(4, 50, jobFunc(func(_, task int) {
			runtime.Gosched()
			if task == 7 {
				panic(io.EOF)
			} else if task > 7 {
				panic(task)
			}
		}))
		if p == nil || !errors.Is(p, io.EOF) || !strings.Contains(p.Error(), "pool_test.go") {
			t.Fatalf("got %v, want task 7's panic and stack", p)
		}
	}
	if p := g.Run(4, 50, jobFunc(func(_, _ int) {})); p != nil {
		t.Fatalf("a later run gave %v", p)
	}
}

func TestGoexitOnAHelperComesBack(t *testing.T) {
	var g Group
	var both sync.WaitGroup
	both.Add(2)
	p := g.Run(2, 2, jobFunc(func(worker, _ int) {
		both.Done()
		both.Wait()
		if worker != 0 {
			runtime.Goexit()
		}
	}))
	if p == nil || !strings.Contains(p.Error(), "Goexit") {
		t.Fatalf("got %v", p)
	}
}

func TestWarmRunAllocatesNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector allocates")
	}
	var g Group
	job := jobFunc(func(_, _ int) { runtime.Gosched() })
	if n := testing.AllocsPerRun(200, func() { _ = g.Run(4, 16, job) }); n != 0 {
		t.Errorf("%v allocations per run", n)
	}
}
