package replicate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/muster/muster/internal/suggest"
	"github.com/muster/muster/replicate/internal/wire"
)

// A RuleOption says how a type is sent or shown. One that does not suit its type is an
// error of [NewServer] and [NewMirror].
//
// A field is given by its Go name, such as "Position", "Stats.Speed" or "Position[1]". It
// stands for all the numbers in it, through structs and arrays, and "" for the whole type.
type RuleOption func(*binding) error

// optionFor returns an option that only some uses can have.
func optionFor(name string, apply func(*binding) error, uses ...wire.Use) RuleOption {
	return func(b *binding) error {
		if !slices.Contains(uses, b.use) {
			return fmt.Errorf("%s is not an option for this kind of rule", name)
		}
		if err := apply(b); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	}
}

// Step has the numbers in a field sent as multiples of step, so that a small change takes
// few bits. A float goes to the nearest, and is never off by more than half a step however
// long it runs. One that is not finite, or too large for the step to matter, is sent exactly.
// An integer goes towards zero, and only if the step is whole and the field is named.
//
// A quaternion is four such numbers. A step of 0.001 keeps its angle within 0.12 degrees.
func Step(field string, step float64) RuleOption {
	return optionFor("Step", func(b *binding) error {
		if !(step >= wire.MinStep && step <= wire.MaxStep) {
			return fmt.Errorf("%v is not from %v to %v", step, wire.MinStep, wire.MaxStep)
		}
		paths, found := b.shape.Paths(), false
		for i, path := range paths {
			if isWithin(path, field) && (field != "" || path == "" || b.shape.Leaves[i].Layout.Kind.IsFloat()) {
				found = b.shape.SetStep(i, step) || found
			}
		}
		if !found {
			return noSuchField(field, paths, fmt.Sprintf("number that can have a step of %v", step))
		}
		return nil
	}, wire.Component, wire.Relation, wire.Resource)
}

// isWithin reports whether a path is that of a field, or of a part of it.
func isWithin(path, field string) bool {
	rest, ok := strings.CutPrefix(path, field)
	return ok && (field == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// noSuchField explains why a field has none of what is wanted, given the paths of the type's leaves.
func noSuchField(field string, paths []string, wanted string) error {
	var names []string
	for _, path := range paths {
		if isWithin(path, field) {
			return fmt.Errorf("%q has no %s; those in slices, maps, pointers and very long arrays do not count", field, wanted)
		}
		for i, c := range path + "." {
			if c == '.' || c == '[' {
				names = append(names, path[:i])
			}
		}
	}
	return fmt.Errorf("no field %q is sent%s", field, suggest.Hint(field, slices.Values(names)))
}

// OwnerOnly has a component, or the links from an entity, sent only to the clients that
// own it: see [Client.Own]. Others do not even learn when it changes.
func OwnerOnly() RuleOption {
	return optionFor("OwnerOnly", func(b *binding) error { b.ownerOnly = true; return nil }, wire.Component, wire.Relation)
}

// Unreliable has an event sent once, as far as the budget allows. It then never waits for
// an earlier one that was lost. It comes at most once, and must fit in a packet.
func Unreliable() RuleOption {
	return optionFor("Unreliable", func(b *binding) error { b.unreliable = true; return nil }, wire.EventUse)
}

// PerTick lets a client send up to n values of an input in one tick, as it may for orders or
// chat. The default of 1 keeps a client from gaining speed by sending more moves.
func PerTick(n int) RuleOption {
	return optionFor("PerTick", func(b *binding) error {
		if b.perTick = n; n < 1 {
			return fmt.Errorf("%d is not positive", n)
		}
		return nil
	}, wire.InputUse)
}

// Predicted leaves a component of the client's own entities to [Mirror.Predict].
func Predicted() RuleOption {
	return optionFor("Predicted", func(b *binding) error { b.predicted = true; return nil }, wire.Component)
}

// PredictedByAll has every client predict the entities that have this component as it does its
// own, without owning them. It suits what players push or ride, which would otherwise be shown
// at an earlier time than they are.
func PredictedByAll() RuleOption {
	return optionFor("PredictedByAll", func(b *binding) error { b.predictedByAll = true; return nil }, wire.Component)
}

// Smooth has [Mirror.Interpolate] blend the floats in some fields of a component or, with
// none, all of its floats. A Quat of mathgl turns the short way round.
func Smooth(fields ...string) RuleOption {
	if len(fields) == 0 {
		fields = []string{""}
	}
	return optionFor("Smooth", func(b *binding) error {
		for _, field := range fields {
			if _, err := b.blend.include(b, field); err != nil {
				return err
			}
		}
		return nil
	}, wire.Component)
}

// Teleport is [Smooth] for one field, except that where it moves further than distance between
// two updates, the whole component goes there at once.
func Teleport(field string, distance float64) RuleOption {
	return optionFor("Teleport", func(b *binding) error {
		if !(distance > 0) {
			return fmt.Errorf("the distance %v is not positive", distance)
		}
		floats, err := b.blend.include(b, field)
		others := slices.DeleteFunc(b.blend.jumps, func(j jump) bool { return slices.Equal(j.floats, floats) })
		b.blend.jumps = append(others, jump{floats, distance})
		return err
	}, wire.Component)
}
