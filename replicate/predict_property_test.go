package replicate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
)

// TestPredictionComesRight mixes prediction and shots with changes of owner, budget, link and
// connection, and checks that the mirror is right once all is calm.
func TestPredictionComesRight(t *testing.T) {
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { playPredicted(t, seed) })
	}
}

func playPredicted(t *testing.T, seed uint64) {
	r := rand.New(rand.NewPCG(seed, 1))
	d := newDuel(t, replicate.Smooth())
	all := []registry.Entity{d.avatar}
	for range 8 {
		all = append(all, d.spawn(1))
	}
	d.system = func(w *registry.World) error {
		for from, m := range replicate.Inputs[Move](w) {
			if at := registry.Get[Position](w, from.Avatar); at != nil {
				at.X += m.DX
				if start := *at; m.DY > 0 && (w != d.world || m.DY < 2) {
					s := from.Create()
					registry.Add(w, s, start)
					if w == d.world {
						all = append(all, s)
					}
				}
			}
		}
		return nil
	}
	for range 400 {
		e := all[r.IntN(len(all))]
		switch r.IntN(22) {
		case 0:
			d.client.Own(e)
		case 1:
			d.client.Disown(e)
		case 2:
			d.client.SetAvatar(e)
		case 3:
			if r.IntN(3) == 0 {
				d.world.Destroy(e)
				all = append(all, d.spawn(2))
			}
		case 4:
			d.client.SetBudget([]int{0, 128, 400}[r.IntN(3)])
		case 5:
			d.down.loss, d.up.loss = r.Float64()*.9, r.Float64()*.9
			d.down.jitter, d.up.jitter = r.IntN(150)*r.IntN(2), r.IntN(150)*r.IntN(2)
		case 6:
			if d.world.Alive(e) {
				registry.Set(d.world, e, Bag{Label: strings.Repeat(fmt.Sprint(r.IntN(10)), r.IntN(3000))})
			}
		case 7:
			d.show(slices.DeleteFunc(slices.Clone(all), func(registry.Entity) bool { return r.IntN(3) == 0 })...)
		case 8:
			d.client.SetVisible(nil)
		case 9:
			if r.IntN(8) == 0 {
				d.client.Close()
				d.client = d.server.Connect()
				d.client.SetAvatar(e)
				d.down.packets, d.up.packets = nil, nil
				d.mirror.Reconnect()
			}
		case 10, 11:
			if p := registry.Get[Position](d.world, e); p != nil {
				p.Y++
			}
		case 12:
			_ = d.world.SetParent(e, all[r.IntN(len(all))])
		case 13:
			if d.world.Alive(e) {
				registry.Set(d.world, e, Tag{})
				registry.Set(d.world, e, Secret{r.Uint64()})
			}
		case 14:
			if registry.Has[Tag](d.world, e) {
				registry.Remove[Tag](d.world, e)
			}
		case 15:
			_ = registry.RelationOf[Likes](d.world).Link(e, all[r.IntN(len(all))], Likes{r.Int32()})
		}
		_ = replicate.SendInput(d.mirror, Move{DX: 1, DY: float32(max(0, r.IntN(20)-17))})
		d.play(1)
		d.mirror.Interpolate(10, 10)
	}
	d.down.loss, d.up.loss, d.down.jitter, d.up.jitter = 0, 0, 0, 0
	d.client.SetVisible(nil)
	d.client.SetBudget(0)
	for range 450 {
		d.play(1)
		d.mirror.Interpolate(10, 10)
	}
	d.wantMirrored(all...)
	if a := d.client.Avatar(); d.world.Alive(a) {
		wantEqual(t, "avatar", d.mirror.Avatar(), a)
	}
}
