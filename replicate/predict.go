package replicate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/replicate/internal/wire"
)

// Predict ends the client's tick of input, and calls step to act on it at once. Call it once
// for each tick of the server, after [SendInput]. The step runs those of the game's systems
// that the server runs on the client's own entities, for the length of one tick, and they
// read the input through [Inputs].
//
// If the server has disagreed with an earlier result, Predict first puts the [Predicted]
// components of the client's own entities back to what the server said, and calls step again
// for each tick since. Afterwards it undoes whatever step did to the rest of what is mirrored.
// Of what the server does not send, it rewinds only the resources that are [Rewound].
//
// While there is no connection, or 128 ticks are waiting for the server, the game stands still:
// it drops the tick's input, and does not call step. An error from step is returned, and the next call
// starts again from what the server said. A [Guest] cannot predict, and fails with [errors.ErrUnsupported].
func (m *Mirror) Predict(step func() error) error {
	if step == nil {
		return errors.New("replicate: Predict: the step is nil")
	}
	if m.scene.guest != nil {
		return failed("Predict", errGuestPredict)
	}
	if err := m.begin(); err != nil {
		return failed("Predict", err)
	}
	defer m.end()
	m.resync()
	if err := m.scene.show(); err != nil {
		return failed("Predict", err)
	}
	if m.predictor.on = true; m.connection == nil || m.connection.store == nil || m.inputs.isFull() {
		m.inputs.open = m.inputs.open[:0]
		return nil
	}
	return failed("Predict", m.predictor.advance(step))
}

// Replaying reports whether Predict is running a tick that it has run before. A system can
// then leave out what must happen only once, such as a sound.
func (m *Mirror) Replaying() bool { return m.predictor.replaying }

// A predictor runs the client's own entities ahead of the server.
type predictor struct {
	mirror *Mirror
	box    *inbox
	types  []*binding
	on     bool

	entities   []*mirrored // These are the client's own, or were until lately.
	replaying  bool
	wrong      bool // The last call did not finish.
	unrepaired bool // A step has panicked, and what it did is still there.
	history    resourceHistory
	creations  creations
	spare      []core.ID // These stand in, during a replay, for entities that the server has made.

	rounder wire.Rounder
	encoded []byte
}

func (p *predictor) init(m *Mirror) {
	p.mirror, p.box = m, inboxFor(m.rules)
	for _, b := range m.rules.of(wire.Component) {
		if b.predicted {
			p.types = append(p.types, b)
		}
	}
}

func (p *predictor) predicts(t *core.Type) bool {
	return slices.ContainsFunc(p.types, func(b *binding) bool { return b.typ == t })
}

// follow starts or stops predicting an entity, according to its role.
func (p *predictor) follow(e *mirrored) {
	switch {
	case e.role != wire.Other && e.prediction == nil:
		e.prediction, p.entities = new(prediction), append(p.entities, e)
	case e.role == wire.Other && e.prediction != nil:
		e.prediction = nil
		p.mirror.smoother.forgetOwn(e)
		i := slices.Index(p.entities, e)
		p.entities = slices.Delete(p.entities, i, i+1)
	}
}

// restart forgets every prediction, and returns the entities that the server never sent.
func (p *predictor) restart() (unconfirmed []*mirrored) {
	for _, e := range p.entities {
		if e.prediction = nil; !e.confirmed {
			unconfirmed = append(unconfirmed, e)
		}
	}
	p.entities, p.wrong, p.history = nil, false, resourceHistory{}
	return unconfirmed
}

// grace is for how many ticks after the server has acted on an input an entity that it made may yet come.
const grace = 3

func (p *predictor) advance(step func() error) (err error) {
	m := p.mirror
	failedBefore := p.wrong
	p.wrong = true
	defer func() { p.replaying = false }()
	start, wrong := m.inputs.ended, false
	for _, e := range p.entities {
		if m.smoother.settle(e); e.replica != nil && (!p.check(e) || failedBefore) {
			start, wrong = min(start, max(e.replica.Input, m.inputs.oldest())), true
		}
	}
	p.dropUnconfirmed(func(born uint64) bool { return born > start || born+grace <= m.inputs.acted })
	if !p.unrepaired {
		m.scene.noteOwnParts()
	}
	if p.unrepaired = true; len(p.history.past) == 0 {
		p.history.record(m.rules, m.inputs.ended, m.inputs.acted)
	}
	if wrong {
		err = p.replay(start, step)
		for _, e := range p.entities {
			m.smoother.correct(e)
		}
	}
	if m.inputs.end(); err == nil {
		err = p.run(m.inputs.ended, step)
	}
	p.sample()
	err = cmp.Or(err, m.scene.repair())
	p.wrong, p.unrepaired = err != nil, false
	return err
}

// check reports whether what the server last said of an entity is what was predicted.
func (p *predictor) check(e *mirrored) bool {
	pr, r := e.prediction, e.replica
	if pr.checked == r.Tick {
		return true
	}
	pr.checked = r.Tick
	o := pr.after(r.Input)
	if o == nil {
		return false
	}
	had, state := o.state, r.State()
	for i, b := range p.types {
		column, sent := p.mirror.scene.columns[b.typ]
		if predicted := had.Seek(i); sent && !p.agree(p.mirror.scene.readers[column], predicted, state.Get(column)) {
			return false
		}
	}
	return o.alive
}

// agree compares a value that was predicted with the server's. Nil stands for none.
func (p *predictor) agree(r *reader, predicted, actual []byte) bool {
	if predicted == nil || actual == nil {
		return predicted == nil && actual == nil
	}
	if !r.same {
		defer r.clearScratch()
		r.own().read(r.scratch, predicted)
		r.read(r.scratch, actual)
		p.encoded, _, _ = r.codec.Append(p.encoded[:0], r.scratch, 1)
		actual = p.encoded
	}
	return p.rounder.Near(r.shape, predicted, actual)
}

// record notes what an entity is after a tick of input, and forgets what it was after later ones.
func (p *predictor) record(e *mirrored, tick uint64) {
	pr := e.prediction
	o := pr.add(tick, p.mirror.inputs.acted)
	o.alive, o.state = p.mirror.rules.world.Slot(e.id) != 0, o.state[:0]
	for i, b := range p.types {
		if value := b.typ.Find(e.id); value != nil {
			var err error
			if p.encoded, _, err = b.codec.Append(p.encoded[:0], value, 1); err == nil {
				o.state = o.state.Add(i, p.encoded)
			}
			if _, sent := p.mirror.scene.columns[b.typ]; sent {
				e.hold(b.typ) // So a rewind takes it away, if the server never gave it.
			}
		}
	}
}

// dropUnconfirmed removes some of the entities that the client made and the server has not sent.
func (p *predictor) dropUnconfirmed(goes func(born uint64) bool) {
	for i := len(p.entities) - 1; i >= 0; i-- {
		if e := p.entities[i]; !e.confirmed && goes(e.prediction.born) {
			p.mirror.scene.change(func() { p.mirror.scene.remove(e) })
		}
	}
}

// replay puts every entity back to what it was after a tick, and runs the ticks since. One whose
// record is newer than that keeps to what was predicted for it, until it comes to that record.
func (p *predictor) replay(start uint64, step func() error) (err error) {
	in, scene := &p.mirror.inputs, &p.mirror.scene
	p.replaying = true
	for tick := start; err == nil; tick++ {
		scene.change(func() {
			for _, e := range p.entities {
				if tick == start || e.replica != nil && tick <= e.replica.Input {
					err = cmp.Or(err, p.putBack(e, tick))
				}
			}
		})
		if tick == start {
			p.history.rewind(start)
		}
		if tick == in.ended {
			break
		}
		err = cmp.Or(err, p.run(tick+1, step))
	}
	p.replaying = false
	return err
}

// putBack makes an entity what it was after a tick: as the server says if its record is of that
// tick, and otherwise as was predicted, if that is known.
func (p *predictor) putBack(e *mirrored, tick uint64) error {
	o, scene := e.prediction.after(tick), &p.mirror.scene
	if r := e.replica; r != nil && (o == nil || r.Input == tick || o.alive && scene.world.Slot(e.id) == 0) {
		if err := scene.update(e, rewind); err != nil {
			return err
		}
		if r.Input == tick || o == nil && r.Input < tick {
			p.record(e, tick)
			return nil
		}
	}
	if o == nil || !o.alive {
		return nil
	}
	state := o.state
	for i, b := range p.types {
		column, sent := scene.columns[b.typ]
		if value := state.Seek(i); sent && value != nil {
			scene.putComponent(e, scene.readers[column].own(), value, rewind, false)
		} else if sent {
			b.typ.Remove(e.id, false)
		}
	}
	return nil
}

func everyLabel(label) bool { return true }

// run calls step with one tick of input due.
func (p *predictor) run(tick uint64, step func() error) error {
	m := p.mirror
	p.creations = creations{}
	p.box.push(m.inputs.readers, m.inputs.frame(tick), label{from: Sender{Avatar: m.Avatar(), Tick: tick, mirror: m}})
	defer p.clear()
	err := step()
	for _, e := range p.entities {
		if e.replica == nil || e.replica.Input < tick {
			p.record(e, tick)
		}
	}
	p.history.record(m.rules, tick, m.inputs.acted)
	return err
}

// clear drops what a step has left.
func (p *predictor) clear() {
	for _, r := range p.mirror.inputs.readers {
		p.box.queues[r.goType].dropWhile(everyLabel)
	}
	for len(p.spare) > 0 {
		id := p.spare[len(p.spare)-1]
		p.spare = p.spare[:len(p.spare)-1]
		p.mirror.rules.world.Destroy(id, true)
	}
}

// create is Sender.Create.
func (p *predictor) create(f Sender) core.ID {
	m := p.mirror
	w := m.rules.world
	if !m.busy || m.connection == nil {
		panic(errors.New("replicate: Create: called after the step that the input belongs to"))
	}
	id := p.creations.next(m.connection.server, m.connection.id, f)
	if m.scene.byID[id] != nil || f.Tick+grace <= m.inputs.acted || w.Adopt(id) != nil {
		p.spare = append(p.spare, w.Create())
		return p.spare[len(p.spare)-1]
	}
	e := m.scene.entity(id)
	m.scene.setRole(e, wire.Owned)
	m.scene.linker.arrive(id)
	e.prediction.born = f.Tick
	return id
}

// sample gives the smoother what has been predicted.
func (p *predictor) sample() {
	for _, e := range p.entities {
		for _, b := range p.types {
			if value := b.typ.Find(e.id); value != nil {
				p.mirror.smoother.sample(e, b, value, p.mirror.inputs.ended, true, false)
			}
		}
	}
}
