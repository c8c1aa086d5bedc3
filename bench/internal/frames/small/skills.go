package small

import (
	"strconv"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
	"github.com/muster/muster/view"
)

// A skill is what the game needs of a skill without knowing its types.
type skill struct {
	// spawn makes an actor whose main skill this is.
	spawn    func(Recruit) registry.Entity
	checksum func(w *registry.World, number int) uint64
}

type actorBundle[S, Next any] struct {
	Actor    Actor
	Position Position
	Velocity Velocity
	Health   Health
	Target   target
	Main     Gauge[S]
	Gear     Gear[S]
	Second   Gauge[Next]
}

// addSkills adds the skills in order. The type [i]byte stands for skill i.
func (g *Game) addSkills() {
	addSkill[[0]byte, [1]byte](g)
	addSkill[[1]byte, [2]byte](g)
	addSkill[[2]byte, [3]byte](g)
	addSkill[[3]byte, [4]byte](g)
	addSkill[[4]byte, [5]byte](g)
	addSkill[[5]byte, [6]byte](g)
	addSkill[[6]byte, [7]byte](g)
	addSkill[[7]byte, [8]byte](g)
	addSkill[[8]byte, [9]byte](g)
	addSkill[[9]byte, [10]byte](g)
	addSkill[[10]byte, [11]byte](g)
	addSkill[[11]byte, [12]byte](g)
	addSkill[[12]byte, [13]byte](g)
	addSkill[[13]byte, [14]byte](g)
	addSkill[[14]byte, [15]byte](g)
	addSkill[[15]byte, [16]byte](g)
	addSkill[[16]byte, [17]byte](g)
	addSkill[[17]byte, [0]byte](g)
}

func addSkill[S, Next any](g *Game) {
	number := strconv.Itoa(len(g.skills))
	g.add("drift "+number, system.Physics, drift[S])
	g.add("charge "+number, system.AI, charge[S])
	g.add("strike "+number, system.AI, func(f *system.Frame) error { return strike[S](f, g.hits) })
	g.add("expire "+number, system.AI, expire[S])
	actors := registry.NewBundle[actorBundle[S, Next]](g.w)
	spawn := func(r Recruit) registry.Entity {
		return actors.Spawn(actorBundle[S, Next]{
			Actor: r.Actor, Position: r.Position, Health: r.Health,
			Main: Gauge[S]{Meter: r.Main}, Gear: Gear[S]{Power: r.Power}, Second: Gauge[Next]{Meter: r.Second},
		})
	}
	g.skills = append(g.skills, skill{spawn, skillChecksum[S]})
}

func drift[S any](f *system.Frame) error {
	wind := registry.Resource[Weather](f.World).Wind
	for _, row := range view.Of2[Velocity, Gauge[S]](f.World).All() {
		vel, gauge := row.Get()
		vel.Drift(wind, gauge.Meter)
	}
	return nil
}

func charge[S any](f *system.Frame) error {
	for e, gauge := range view.Of[Gauge[S]](f.World, view.Without[Active[S]]()).All() {
		if gauge.Charge() {
			registry.Add(f.World, e, Active[S]{Left: ActiveFrames})
		}
	}
	return nil
}

func strike[S any](f *system.Frame, hits *system.Events[Hit]) error {
	for _, row := range view.Of2[Gear[S], target](f.World, view.With[Active[S]]()).All() {
		gear, foe := row.Get()
		registry.Get[Health](f.World, foe.Entity).Points -= gear.Power
		hits.Send(Hit{gear.Power})
	}
	return nil
}

func expire[S any](f *system.Frame) error {
	for e, active := range view.Of[Active[S]](f.World).All() {
		if active.Left--; active.Left == 0 {
			registry.Remove[Active[S]](f.World, e)
		}
	}
	return nil
}

func skillChecksum[S any](w *registry.World, number int) (sum uint64) {
	for e, row := range view.Of2[Actor, Gauge[S]](w).All() {
		var power, left int32
		if gear := registry.Get[Gear[S]](w, e); gear != nil {
			power = gear.Power
		}
		if active := registry.Get[Active[S]](w, e); active != nil {
			left = active.Left
		}
		actor, gauge := row.Get()
		sum += HashSkill(number, actor.Seat, gauge.Meter, power, left)
	}
	return sum
}
