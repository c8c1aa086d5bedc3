package sender

import (
	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/savefile"
	"github.com/muster/muster/replicate/internal/capture"
	"github.com/muster/muster/replicate/internal/wire"
)

// A snapshot is what a client may see of an entity at some tick.
type snapshot struct {
	state  wire.State
	shared *capture.Version // This has the state, if the entity is large.
}

// An entity of more than hugeSize bytes counts against a limit while its records are in flight,
// since each of those, however short, has both ends keep a whole copy.
const hugeSize = 16 << 10

func (s *snapshot) hugeSize() int {
	if len(s.state) > hugeSize {
		return len(s.state)
	}
	return 0
}

func (v *view) seesTarget(id core.ID) bool { return v.sees(&v.table.Entities[v.table.Find(id)]) }

// hiddenLinks returns a digest of the links of an entry whose targets are out of sight.
func (v *view) hiddenLinks(e *entry) (digest uint64) {
	for i, value := range v.table.Values(e.slot) {
		if c := &v.table.Schema.Columns[i]; c.Use == wire.Relation && (e.role.Owns() || !v.table.IsOwnerOnly(i)) {
			for target := range c.Links(value) {
				if !v.seesTarget(target) {
					hi, lo := target.Halves()
					digest = stir(stir(digest+uint64(i)+hi)+lo) | 1
				}
			}
		}
	}
	return digest
}

func stir(x uint64) uint64 {
	x = (x ^ x>>32) * 0x9e3779b97f4a7c15
	return (x ^ x>>29) * 0xbf58476d1ce4e5b9
}

// snapshot returns what the client may see of a shown entry. It holds one that is shared, and
// makes any other in the first of two buffers.
func (v *view) snapshot(e *entry, state *wire.State, links *[]byte) (s snapshot) {
	t, source := v.table, &v.table.Entities[e.slot]
	secretive := !e.role.Owns() && t.HasSecrets(source)
	switch {
	case !source.IsLarge():
	case secretive || e.hidden != 0:
		s.shared = t.NewVersion(source)
		state = &s.shared.State
	default:
		whole := t.Current(e.slot)
		return snapshot{whole.State, whole.Hold()}
	}
	s.state = (*state)[:0]
	for i, value := range t.Values(e.slot) {
		if secretive && t.IsOwnerOnly(i) {
			continue
		}
		if c := &t.Schema.Columns[i]; e.hidden != 0 && c.Use == wire.Relation {
			value = v.linksInSight(c, value, links)
		}
		if value != nil {
			s.state = s.state.Add(i, value)
		}
	}
	*state = s.state
	return s
}

// linksInSight returns a list of links less those that lead out of sight, or nil if that is all.
func (v *view) linksInSight(c *wire.Column, list []byte, scratch *[]byte) []byte {
	n := 0
	for target := range c.Links(list) {
		if v.seesTarget(target) {
			n++
		}
	}
	if n == 0 {
		return nil
	}
	*scratch = savefile.AppendLen((*scratch)[:0], n)
	for target, value := range c.Links(list) {
		if v.seesTarget(target) {
			*scratch = append(wire.AppendID(*scratch, target), value...)
		}
	}
	return *scratch
}
