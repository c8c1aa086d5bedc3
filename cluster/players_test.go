package cluster_test

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/uuid"

	"github.com/muster/muster/cluster"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
	"github.com/muster/muster/replicate/ws"
	"github.com/muster/muster/save"
	"github.com/muster/muster/system"
)

type jump struct{ To mgl32.Vec2 }

var playerRules = []replicate.Rule{replicate.Component[spot](), replicate.Component[wallet](replicate.OwnerOnly()), replicate.Input[jump]("Jump")}

// A playground is a grid with players.
type playground struct {
	*rig
	urls         []string
	grace        time.Duration
	spawns, gone collected[string]
}

func newPlayground(t *testing.T) *playground {
	p := &playground{rig: newGridRig(t, square)}
	p.install = func(z *cluster.Zone, s *system.Scheduler) error {
		return errors.Join(square.Install(z), s.Add(system.Spec{Name: "jump", Run: func(f *system.Frame) error {
			for from, in := range replicate.Inputs[jump](f.World) {
				registry.Set(f.World, from.Avatar, spot{in.To})
			}
			return nil
		}}))
	}
	return p
}

func avatarOf(name string) entity { return registry.FromUUID(uuid.NewSHA1(uuid.Nil, []byte(name))) }

func (p *playground) serve() *cluster.Worker {
	site := httptest.NewUnstartedServer(nil)
	p.Cleanup(site.Close)
	url := "ws://" + site.Listener.Addr().String() + "/play"
	p.config.Players = &cluster.PlayerConfig{
		Rules: playerRules, URL: url, Grace: p.grace,
		Admit: func(r *http.Request) (cluster.Player, error) {
			name := r.FormValue("name")
			if name == "" {
				return cluster.Player{}, errors.New("who is it?")
			}
			return cluster.Player{Avatar: avatarOf(name), Home: "0-0", Account: name}, nil
		},
		Spawn: func(z *cluster.Zone, who cluster.Player) (entity, error) {
			p.spawns.add(who.Account)
			e := z.World().Create()
			registry.Add(z.World(), e, spot{mgl32.Vec2{50, 50}})
			registry.Add(z.World(), e, wallet{Coins: 9, Friend: e})
			return e, nil
		},
		Leave: func(z *cluster.Zone, who cluster.Player) {
			p.gone.add(who.Account + " " + z.Name())
		},
	}
	w := p.start()
	site.Config.Handler, p.urls = w, append(p.urls, url)
	site.Start()
	return w
}

type player struct {
	*playground
	world    *registry.World
	mirror   *replicate.Mirror
	conn     *ws.Conn
	removals int
}

func (p *playground) dial(worker int, name string) *player {
	c := &player{playground: p, world: registry.NewWorld()}
	p.check(errors.Join(registry.Define[spot](c.world, "Spot"), registry.Define[wallet](c.world, "Wallet")))
	registry.Type[wallet](c.world).OnRemove(func(entity, *wallet) { c.removals++ })
	var err error
	c.mirror, err = replicate.NewMirror(c.world, playerRules...)
	p.check(err)
	c.conn, err = ws.Dial(p.urls[worker]+"?name="+name, c.mirror, ws.DialConfig{})
	p.check(err)
	p.Cleanup(c.conn.Close)
	return c
}

func (c *player) play(what string, done func() bool) {
	c.Helper()
	c.wait(what, func() bool {
		c.check(c.conn.Receive())
		defer c.conn.Send()
		return done()
	})
}

// jump asks again and again, since an input can be lost in a crossing. It returns once the zone at that place has the client.
func (c *player) jump(x, y float32) {
	c.Helper()
	to := mgl32.Vec2{x, y}
	c.play("the jump", func() bool {
		if !c.mirror.Ready() {
			return false
		} else if at := registry.Get[spot](c.world, c.mirror.Avatar()); at != nil && at.At == to {
			return true
		}
		_ = replicate.SendInput(c.mirror, jump{to})
		return false
	})
	c.until(square.ZoneAt(to), "the avatar", func(z *cluster.Zone) bool { return z.IsLocal(c.mirror.Avatar()) })
}

// push moves an avatar to another zone. It does so again and again, since its client's last inputs may put it back.
func (p *playground) push(name, from string, to mgl32.Vec2) {
	p.Helper()
	p.until(from, "a departure", func(z *cluster.Zone) bool {
		return !z.IsLocal(avatarOf(name)) || !registry.Set(z.World(), avatarOf(name), spot{to})
	})
	p.coins(square.ZoneAt(to), avatarOf(name))
}

func TestAClientFollowsItsAvatar(t *testing.T) {
	t.Parallel()
	p := newPlayground(t)
	p.serve()
	second := p.serve()
	p.shared(2, 2)
	rock := p.spawn("0-0", 0)[0]
	p.place("0-0", rock, 5, 5)
	ada := p.dial(0, "ada")
	ada.play("the rock", func() bool { return ada.world.Alive(rock) })
	for _, at := range []mgl32.Vec2{{99, 50}, {102, 50}, {150, 150}, {50, 150}, {50, 50}, {150, 50}} {
		ada.jump(at[0], at[1])
	}
	ada.play("the rock to go", func() bool { return !ada.world.Alive(rock) })

	for _, zone := range second.Zones() { // Her zone leaves under her.
		low, _, _ := square.Bounds(zone)
		ada.jump(low[0]+40, low[1]+40)
	}
	p.check(second.Stop(t.Context()))
	ada.jump(60, 160)
	if got := registry.Get[wallet](ada.world, avatarOf("ada")); got == nil || got.Coins != 9 || got.Friend != avatarOf("ada") || ada.removals > 0 || p.spawns.len() != 1 || p.gone.len() > 0 {
		t.Errorf("the wallet is %v after %d removals; spawned %v, gone %v", got, ada.removals, p.spawns.all(), p.gone.all())
	}
	ada.conn.Close()
	p.wait("her to leave", func() bool { return slices.Equal(p.gone.all(), []string{"ada 0-1"}) })
}

func TestOneAccountHasOneAvatar(t *testing.T) {
	t.Parallel()
	p := newPlayground(t)
	p.serve()
	p.serve()
	p.shared(2, 2)
	first := p.dial(0, "ada")
	first.jump(150, 150)
	again := p.dial(1, "ada")
	again.jump(150, 50)
	p.wait("the first to be kicked", func() bool { return errors.Is(first.conn.Receive(), ws.ErrKicked) })
	if p.spawns.len() != 1 || p.gone.len() > 0 {
		t.Errorf("spawned %v, gone %v", p.spawns.all(), p.gone.all())
	}
	stranger := p.dial(0, "")
	p.wait("a refusal", func() bool { return stranger.conn.Receive() != nil })
	if err := stranger.conn.Err(); !errors.Is(err, ws.ErrRefused) || !strings.Contains(err.Error(), "who is it?") {
		t.Errorf("the stranger got %v", err)
	}
}

func TestAPlayerWhoQuitsDuringACrossingLeaves(t *testing.T) {
	t.Parallel()
	p := newPlayground(t)
	p.grace = 500 * time.Millisecond
	p.serve()
	p.dial(0, "ada").jump(60, 60)
	p.push("ada", "0-0", mgl32.Vec2{150, 50}) // Her client no longer ticks, so it does not follow.
	p.wait("her to leave", func() bool { return slices.Contains(p.gone.all(), "ada 1-0") })
	p.dial(0, "bob").jump(60, 60)
	p.checkpoint("0-0")
	p.checkpoint("1-0")
	p.crash()
	before := p.gone.len()
	p.serve()
	p.wait("him to leave", func() bool { return p.gone.len() > before })
	time.Sleep(p.grace)
	if got := p.gone.all()[before:]; !slices.Equal(got, []string{"bob 0-0"}) {
		t.Errorf("these have left: %v", got)
	}
}

func TestADeadAvatarStaysDead(t *testing.T) {
	t.Parallel()
	p := newPlayground(t)
	p.serve()
	first := p.dial(0, "ada")
	first.jump(150, 150)
	p.checkpoint("1-1")
	p.in("1-1", func(_ *cluster.Zone, w *registry.World) error { w.Destroy(avatarOf("ada")); return nil })
	first.conn.Close()
	p.dial(0, "ada").jump(60, 60)
	p.checkpoint("0-0")
	if p.gone.len() > 0 {
		t.Errorf("these have left: %v", p.gone.all())
	}
	p.restart()
	p.has("0-0", avatarOf("ada"))
	p.has("1-1")
}

func TestAnAvatarFromAFileIsLoadedOnce(t *testing.T) {
	t.Parallel()
	p := newPlayground(t)
	w := registry.NewWorld()
	p.check(errors.Join(registry.Define[spot](w, "Spot"), registry.Define[wallet](w, "Wallet"), registry.DefineRelation[heldBy](w, "HeldBy", registry.Cascade())))
	ada, sword := avatarOf("ada"), w.Create()
	p.check(w.CreateWithID(ada))
	registry.Add(w, ada, spot{})
	p.check(registry.RelationOf[heldBy](w).Link(sword, ada, heldBy{}))
	var file bytes.Buffer
	p.check(save.WriteEntities(&file, w, save.Owned(w, ada)))
	serve := func() {
		p.serve()
		p.config.Players.Spawn = func(z *cluster.Zone, who cluster.Player) (entity, error) {
			return who.Avatar, save.Read(bytes.NewReader(file.Bytes()), z.World())
		}
	}
	serve()
	c := p.dial(0, "ada")
	c.jump(60, 60)
	c.conn.Close()
	bob := p.spawn("0-0", 0)[0]
	p.in("0-0", func(_ *cluster.Zone, w *registry.World) error {
		registry.RelationOf[heldBy](w).Unlink(sword, ada)
		return registry.RelationOf[heldBy](w).Link(sword, bob, heldBy{})
	})
	p.move(bob, "0-0", "1-1")
	p.crash()
	serve()
	p.dial(1, "ada").jump(60, 60)
	p.has("0-0", ada)
	p.has("1-1", bob, sword)
}

func TestAnAvatarThatAHookKillsStaysDead(t *testing.T) {
	t.Parallel()
	p := newPlayground(t)
	p.serve()
	first := p.dial(0, "ada")
	first.jump(150, 150)
	p.checkpoint("1-1")
	ship := p.spawn("1-1", 0)[0]
	p.in("1-1", func(z *cluster.Zone, w *registry.World) error {
		w.OnDispose(ship, func(entity) { w.Destroy(avatarOf("ada")) })
		return z.Handover(ship, "0-1")
	})
	p.has("1-1")
	first.conn.Close()
	p.dial(0, "ada").jump(60, 60)
	p.checkpoint("0-0")
	p.restart()
	p.has("0-0", avatarOf("ada"))
	p.has("1-1")
}

func TestAnAvatarThatKeepsCrossingIsDismissedAndItsCloneIsNot(t *testing.T) {
	t.Parallel()
	p := newPlayground(t)
	p.grace = 500 * time.Millisecond
	p.serve()
	p.dial(0, "ada").jump(60, 60)
	p.in("0-0", func(_ *cluster.Zone, w *registry.World) error { w.CloneDeep(avatarOf("ada")); return nil })
	at, before := mgl32.Vec2{50, 50}, p.gone.len()
	p.wait("her to leave", func() bool {
		zone := square.ZoneAt(at)
		at[0] = 200 - at[0]
		p.push("ada", zone, at)
		return p.gone.len() > before
	})
	if time.Sleep(p.grace); p.gone.len() != before+1 {
		t.Errorf("these have left: %v", p.gone.all())
	}
}
