package art

import (
	"image"
	"image/color"
	"slices"
)

// A soil is the colours of one kind of ground, from its surface down.
type soil struct{ edge, turf, roots, earth, stones uint32 }

// tiles returns the image of levels/tiles.tsx.
func tiles() image.Image {
	const water, lava = 0x3f8cf0, 0xf0582a
	return sheet(cell, cell, 8, slices.Concat(
		soil{0xa6e66a, 0x62c554, 0x2f8a4a, 0x94603c, 0x7a4630}.tiles(),
		soil{0xb9a8e8, 0x8572bd, 0x352a55, 0x4d4078, 0x3f3466}.tiles(),
		waves(0xd8f6ff, water),
		waves(0xffd84a, lava),
		[]shader{
			outlined(spikes), bricks, flat(water), flat(lava),
			drawing("....p...........", "...pyp.....w....", "....p.....wyw...", "....d......w....", "...dd......d....", "....d......dd..."),
			drawing(".......g........", "...g...g..g.....", "....g.dg.gd.....", "....dgdggd......"),
			drawing("......c.........", ".....wcb........", ".....wcb...c....", "..c..ccb..cb....", "..cb.ccb.ccb....", "..cbbccbbcbb...."),
			drawing("......ppp.......", ".....pwppp......", "....ppppwpp.....", ".......s........", ".......s........"),
		},
	)...)
}

// tiles returns level ground, filling, a steep slope and what lies under it, the two
// halves of a gentle slope and what lies under the first, and a plank.
func (s soil) tiles() []shader {
	return []shader{
		s.ground(0, 0), s.ground(-cell, 0), s.ground(cell, cell), s.ground(0, cell),
		s.ground(cell, cell/2), s.ground(cell/2, cell/2), s.ground(0, cell/2),
		drawing(
			"tttttttttttttttn", "ttntttttttttnttn", "tttttttttttttttn", "nnnnnnnnnnnnnnnn", "kkkkkkkkkkkkkkkk",
			"", "", "", "", "", "", "", "", "", "", "",
		),
	}
}

// ground has its surface at the row left on its left side, and rises by rise pixels.
func (s soil) ground(left, rise int) shader {
	return func(x, y int) color.NRGBA {
		switch depth, turf := y-left+(x+1)*rise/cell, 3+zigzag(x, 8)/2; {
		case depth < 0:
			return transparent
		case depth == 0:
			return rgb(s.edge)
		case depth < turf:
			return rgb(s.turf)
		case depth == turf:
			return rgb(s.roots)
		case noise(x/2, y/2) < 12:
			return rgb(s.stones)
		}
		return rgb(s.earth)
	}
}

// waves returns the four frames of a liquid's surface.
func waves(foam, body uint32) (frames []shader) {
	for frame := range 4 {
		frames = append(frames, func(x, y int) color.NRGBA {
			switch depth := y - 2 - zigzag(x+4*frame, cell)/3; {
			case depth < 0:
				return transparent
			case depth < 2:
				return rgb(foam)
			}
			return rgb(body)
		})
	}
	return frames
}

func flat(hex uint32) shader { return func(int, int) color.NRGBA { return rgb(hex) } }

func spikes(x, y int) color.NRGBA {
	if across := 2*(x%8) - 7; abs(across) < y-7 {
		return palette["ws"[x%8/4]]
	}
	return transparent
}

func bricks(x, y int) color.NRGBA {
	switch {
	case y%8 == 7 || (x+y/8*8)%cell == 15:
		return rgb(0x444862)
	case y%8 == 0:
		return palette['s']
	}
	return rgb(0x868ca8)
}
