package view

import (
	"slices"
	"sync"

	"github.com/muster/muster/internal/command"
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/pool"
	"github.com/muster/muster/registry"
)

// Neither limit depends on the number of workers, so the chunks do not.
const (
	maxTasks = 128  // equal shares of a batch's rows
	maxRuns  = 4096 // in a batch, which bounds the memory for scattered rows
)

// A chunkVisitor is the typed function of a Parallel call.
type chunkVisitor interface {
	visit(*core.Run, *registry.Commands)
}

// A split is the working memory of one parallel loop.
type split struct {
	group   pool.Group
	visitor chunkVisitor
	runs    []core.Run
	ends    []int // for each run, the rows in it and before it
	tasks   []recorded
	workers []*worker
	merged  command.Buffer
}

// recorded is the commands of one task.
type recorded struct {
	buffer *command.Buffer
	lo, hi int
}

type worker struct {
	chunk    core.Run
	commands command.Buffer
	_        [64]byte // keeps the next worker off this one's cache line
}

var splits = core.NewKind[spareSplits]()

// spareSplits holds a split for each parallel loop that has been open on a World
// at the same time.
type spareSplits struct {
	core.Exempt
	mu   sync.Mutex
	list []*split
}

// Shrink implements core.Owner.
func (p *spareSplits) Shrink(*core.World) { p.list = nil }

func (p *spareSplits) get() *split {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.list) - 1
	if last < 0 {
		return &split{tasks: make([]recorded, maxTasks)}
	}
	s := p.list[last]
	p.list = p.list[:last]
	return s
}

func (p *spareSplits) put(s *split) {
	s.endBatch()
	s.merged.Reset()
	s.visitor = nil
	p.mu.Lock()
	defer p.mu.Unlock()
	p.list = append(p.list, s)
}

func parallel(sel core.Selection, workers int, commands *registry.Commands, v chunkVisitor) {
	w := sel.World()
	spare := splits.Of(w)
	s := spare.get()
	defer spare.put(s)
	s.visitor = v
	s.loop(sel, min(pool.Workers(workers), maxTasks), (*command.Buffer)(commands))
	if commands != nil {
		(*command.Buffer)(commands).Append(&s.merged, 0, s.merged.Len())
	} else if err := (*registry.Commands)(&s.merged).Apply((*registry.World)(w)); err != nil {
		panic(err)
	}
}

func (s *split) loop(sel core.Selection, workers int, outer *command.Buffer) {
	if outer != nil {
		outer.Seal()
		defer outer.Unseal()
	}
	for len(s.workers) < workers {
		s.workers = append(s.workers, new(worker))
	}
	var c core.Cursor
	c.Open(sel)
	defer c.Close()
	// The World's check on Set during a split would also stop a system that
	// runs beside this one, so then it covers only the types of this view.
	w := sel.World()
	strict := pool.RunningSystems(w).Load() == 0
	w.Share(strict)
	defer w.Unshare(strict)
	if !strict && outer != nil {
		defer sortChanges(w, outer.Writes, w.NextTick())
	}
	sel.SplitColumns(1)
	defer sel.SplitColumns(-1)
	for rows, more := 0, true; more; rows = 0 {
		for more && len(s.runs) < maxRuns {
			if more = c.Next(); more {
				rows += c.N
				s.runs, s.ends = append(s.runs, c.Run), append(s.ends, rows)
			}
		}
		s.tasks = s.tasks[:min(rows, maxTasks)]
		if failure := s.group.Run(workers, len(s.tasks), s); failure != nil {
			panic(failure)
		}
		for _, t := range s.tasks {
			s.merged.Append(t.buffer, t.lo, t.hi)
		}
		s.endBatch()
	}
}

// sortChanges gives what the workers have set since a tick an order that does
// not depend on their timing. No other system can be using these types.
func sortChanges(w *core.World, written []*core.Type, tick uint64) {
	for _, t := range written {
		if t.IsTracked() {
			t.Log().SortAfter(tick, w.Tick())
		}
	}
}

// Do visits one task's share of the rows.
func (s *split) Do(worker, task int) {
	rows, tasks := int64(s.ends[len(s.ends)-1]), int64(len(s.tasks))
	row, end := int(rows*int64(task)/tasks), int(rows*int64(task+1)/tasks)
	w := s.workers[worker]
	lo := w.commands.Len()
	for i, _ := slices.BinarySearch(s.ends, row+1); row < end; i++ {
		first, stop := s.ends[i]-s.runs[i].N, min(end, s.ends[i])
		w.chunk = s.runs[i].Cut(row-first, stop-first)
		s.visitor.visit(&w.chunk, (*registry.Commands)(&w.commands))
		row = stop
	}
	s.tasks[task] = recorded{&w.commands, lo, w.commands.Len()}
}

// endBatch lets go of the World's memory, so that Shrink can free it.
func (s *split) endBatch() {
	clear(s.runs)
	s.runs, s.ends = s.runs[:0], s.ends[:0]
	for _, w := range s.workers {
		w.chunk = core.Run{}
		w.commands.Reset()
	}
}
