package replicate

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savecodec"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate/internal/wire"
)

// A Rule names something that is sent, or sets the [Limits]. It holds no state, so one
// list can serve any number of servers and mirrors. A further rule for a type adds its options to
// those before, and takes none away.
//
// A type can be anything that a save can hold, and the same fields are sent. Types and
// fields match by name between the two ends, as they do in a save.
type Rule interface {
	addTo(*ruleSet) error
}

// Component has the component T sent. It must be registered in the World first.
func Component[T any](opts ...RuleOption) Rule {
	return &typeRule{use: wire.Component, goType: reflect.TypeFor[T](), key: core.KeyFor[T](), options: opts}
}

// Relation has the links of the relation T sent, with their values, where the client sees
// both ends. It must be registered in the World first.
func Relation[T any](opts ...RuleOption) Rule {
	return &typeRule{use: wire.Relation, goType: reflect.TypeFor[T](), key: core.RelationKey[T](), options: opts}
}

// Resource has the resource T sent to every client. It must be registered in the World first.
func Resource[T any](opts ...RuleOption) Rule {
	return &typeRule{use: wire.Resource, goType: reflect.TypeFor[T](), key: core.KeyFor[T](), options: opts}
}

// Input lets clients send values of type T, under a name: at most one in each tick, unless
// [PerTick] allows more. See [SendInput].
func Input[T any](name string, opts ...RuleOption) Rule {
	return &typeRule{use: wire.InputUse, goType: reflect.TypeFor[T](), name: name, newQueue: newQueue[T], options: opts}
}

// Event lets the server send values of type T, under a name. See [SendEvent].
func Event[T any](name string, opts ...RuleOption) Rule {
	return &typeRule{use: wire.EventUse, goType: reflect.TypeFor[T](), name: name, newQueue: newQueue[T], options: opts}
}

// Rewound has a resource of the client's own put back, before [Mirror.Predict] replays, to what it
// was at that tick. It is for what the predicting systems carry from one tick to the next. It is
// not sent, and a Server ignores the rule. The kit's own need none.
func Rewound[T any]() Rule {
	return setting(func(s *ruleSet) { s.rewound = append(s.rewound, core.TypeFor[T](s.world)) })
}

// SkipUnknown has a Mirror leave out, with a warning, the types for which it has no rule, as
// an older client may want to. An entity that has only such components is there, but empty.
func SkipUnknown() Rule { return setting(func(s *ruleSet) { s.skipUnknown = true }) }

type setting func(*ruleSet)

func (f setting) addTo(s *ruleSet) error {
	f(s)
	return nil
}

type typeRule struct {
	use     wire.Use
	goType  reflect.Type
	options []RuleOption

	key core.Key // This finds a type of the World.

	name     string // These two are for an input or an event.
	newQueue func() queue
}

// A binding is a typeRule in one World.
type binding struct {
	*typeRule
	name    string
	typ     *core.Type // It is nil for an input or an event.
	codec   *savecodec.Type
	shape   *wire.Shape
	scratch core.Pointer // This is a zero value between uses.
	column  int          // This is its place in the Schema that this end sends.

	ownerOnly, predicted, predictedByAll, unreliable bool
	perTick                                          int
	blend                                            blendPlan
}

func (b *binding) String() string { return fmt.Sprintf("the %v %s", b.use, b.name) }

func (b *binding) clearScratch() { reflect.NewAt(b.goType, b.scratch).Elem().SetZero() }

// encode appends the encoding of a value of b's type, which is T.
func encode[T any](b *binding, buf []byte, v T) ([]byte, error) {
	defer b.clearScratch()
	*core.As[T](b.scratch) = v
	buf, _, err := b.codec.Append(buf, b.scratch, 1)
	if err != nil {
		return buf, fmt.Errorf("%v: %w", b, err)
	}
	return buf, nil
}

// A ruleSet is the rules of a server or a mirror.
type ruleSet struct {
	world       *core.World
	limits      Limits
	bindings    []*binding // These are in order of use, and then as given.
	rewound     []*core.Type
	marks       []func() *marker // These are the Guest rules, which only a Mirror binds.
	skipUnknown bool
}

func bind(w *registry.World, rules []Rule) (*ruleSet, error) {
	if w == nil {
		return nil, errors.New("the World is nil")
	}
	s := &ruleSet{world: (*core.World)(w), limits: defaultLimits}
	var errs []error
	for i, rule := range rules {
		if rule == nil {
			errs = append(errs, fmt.Errorf("rule %d is nil", i+1))
		} else {
			errs = append(errs, rule.addTo(s))
		}
	}
	slices.SortStableFunc(s.bindings, func(a, b *binding) int { return int(a.use) - int(b.use) })
	for _, b := range s.bindings {
		if first := s.named(b.use, b.name); first != b {
			errs = append(errs, fmt.Errorf("%w: %v is both %v and %v", registry.ErrExists, b, first.goType, b.goType))
		}
	}
	if len(s.bindings) >= wire.MaxColumns {
		errs = append(errs, wire.Full("there can be at most %d rules for types", wire.MaxColumns-1))
	}
	return s, errors.Join(errs...)
}

func (r *typeRule) addTo(s *ruleSet) error {
	earlier := slices.Index(s.bindings, s.typed(r.use, r.goType))
	if earlier >= 0 {
		both := *r
		both.options, r = slices.Concat(s.bindings[earlier].options, r.options), &both
	}
	b, err := r.bind(s.world)
	if err != nil {
		return fmt.Errorf("the %v %v: %w", r.use, r.goType, err)
	}
	if earlier >= 0 {
		s.bindings[earlier] = b
	} else {
		s.bindings = append(s.bindings, b)
	}
	return nil
}

var registerWith = map[wire.Use]string{wire.Component: "Register", wire.Relation: "RegisterRelation", wire.Resource: "RegisterResource"}

func (r *typeRule) bind(w *core.World) (b *binding, err error) {
	b = &binding{typeRule: r, name: r.name, perTick: 1, scratch: reflect.New(r.goType).UnsafePointer()}
	if r.newQueue == nil {
		if b.typ = w.Lookup(r.key); b.typ == nil || b.typ.Name() == "" || r.use == wire.Component && b.typ.IsOnlyResource() {
			return nil, fmt.Errorf("%w: it has no name; give it one first, with registry.%s or, if it is the kit's, kit.Register", registry.ErrMissing, registerWith[r.use])
		}
		b.name = b.typ.SavedName()
	} else if b.name == "" {
		return nil, errors.New("its name is empty")
	}
	if b.codec, err = savecodec.For(r.goType); err != nil {
		return nil, fmt.Errorf("it cannot be sent, as it could not be saved: %w", err)
	}
	b.shape = wire.NewShape(b.codec.Layout)
	for _, option := range r.options {
		if option == nil {
			return nil, errors.New("an option is nil")
		}
		if err := option(b); err != nil {
			return nil, err
		}
	}
	if b.ownerOnly && b.predictedByAll {
		return nil, errors.New("it cannot be both OwnerOnly and PredictedByAll, which would tell others of it")
	}
	return b, nil
}

// typed returns the binding for a Go type, or nil.
func (s *ruleSet) typed(use wire.Use, goType reflect.Type) *binding {
	for _, b := range s.bindings {
		if b.use == use && b.goType == goType {
			return b
		}
	}
	return nil
}

// declared is typed, with an error for none.
func declared[T any](s *ruleSet, use wire.Use) (*binding, error) {
	if b := s.typed(use, reflect.TypeFor[T]()); b != nil {
		return b, nil
	}
	return nil, undeclared(use, reflect.TypeFor[T]())
}

func undeclared(use wire.Use, goType reflect.Type) error {
	return fmt.Errorf("%w: no rule declares %v as an %v", registry.ErrMissing, goType, use)
}

// named returns the binding for a name from the other end, or nil.
func (s *ruleSet) named(use wire.Use, name string) *binding {
	typ := s.world.TypeBySavedName(name)
	for _, b := range s.bindings {
		if b.use == use && (b.typ == nil && b.name == name || b.typ != nil && b.typ == typ) {
			return b
		}
	}
	return nil
}

// of returns the bindings of one use.
func (s *ruleSet) of(use wire.Use) []*binding {
	first, _ := slices.BinarySearchFunc(s.bindings, use, compareUse)
	end, _ := slices.BinarySearchFunc(s.bindings, use+1, compareUse)
	return s.bindings[first:end]
}

func compareUse(b *binding, use wire.Use) int { return int(b.use) - int(use) }

// addColumns adds the bindings of some uses to the Schema that this end sends.
func (s *ruleSet) addColumns(schema *wire.Schema, uses ...wire.Use) {
	for _, use := range uses {
		for _, b := range s.of(use) {
			b.column = len(schema.Columns)
			schema.Add(b.name, use, b.shape)
		}
	}
}
