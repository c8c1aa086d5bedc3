package art

import (
	"image"
	"image/color"
	"slices"
)

// Sprites returns the textures that prefabs name.
func Sprites() map[string]image.Image {
	return map[string]image.Image{
		"fox": fox(), "beetle": beetle(), "bat": bat(),
		"coin":   strip(coin(9), coin(7), coin(3), coin(7)),
		"gem":    strip(gem(-20), gem(-5), gem(0), gem(5)),
		"puff":   strip(puff(2, 3), puff(4, 3), puff(5, 2), puff(6, 1)),
		"switch": strip(button("....rrrrrrrr....", "...rpprrrrrrr...", "...rrrrrrrrrr..."), button("...gggggggggg...")),
		"flag":   sheet(cell, 2*cell, 3, flag('i', 0), flag('g', 0), flag('g', 3)),
		"door":   sheet(cell, 3*cell, 1, door),
		"lift":   sheet(3*cell, cell/2, 1, lift),
		"burrow": sheet(2*cell, 2*cell, 1, outlined(burrow)),
	}
}

// coin is a disc that has turned until it is that wide.
func coin(width int) shader {
	return outlined(func(x, y int) color.NRGBA {
		dx, dy := (2*x-15)*9/width, 2*y-15
		switch r := dx*dx + dy*dy; {
		case r > 95:
			return transparent
		case r > 45 && dx+dy > 0, x == 8 && abs(dy) < 5:
			return palette['a']
		case r > 45 && dx+dy < -9:
			return palette['w']
		}
		return palette['y']
	})
}

// gem has a glint on one diagonal.
func gem(glint int) shader {
	return outlined(func(x, y int) color.NRGBA {
		switch dx := abs(2*x - 15); {
		case y < 3 || dx > 2*y+1 || dx > 2*(13-y)-1:
			return transparent
		case abs(x+y-14-glint) < 2:
			return palette['w']
		case y < 6 || dx < 12-y:
			return palette['c']
		}
		return palette['b']
	})
}

// puff is four balls of smoke, each that far from the middle on both axes.
func puff(spread, radius int) shader {
	return func(x, y int) color.NRGBA {
		if dx, dy := abs(x-8)-spread, abs(y-8)-spread; dx*dx+dy*dy <= radius*radius {
			return palette['w']
		}
		return transparent
	}
}

func button(top ...string) shader {
	return outlined(drawing(slices.Concat(top, []string{".ssssssssssssss.", ".iiiiiiiiiiiiii."})...))
}

func flag(cloth byte, flutter int) shader {
	return outlined(func(x, y int) color.NRGBA {
		switch {
		case x == 3 && y > 4 || x == 2 && y > 4:
			return palette["st"[x-2]]
		case x > 3 && 2*abs(y-10-zigzag(x+flutter, 6)/2) < 15-x:
			return palette[cloth]
		}
		return transparent
	})
}

func door(x, y int) color.NRGBA {
	switch {
	case x == 0 || x == cell-1 || y == 3*cell-1:
		return palette['k']
	case abs(2*x-15)+abs(2*y-47) < 9:
		return palette['r'] // as its switch is
	case y%24 == 11 && x%4 == 2:
		return palette['s']
	case abs(y%24-11) < 2:
		return palette['i']
	case x%5 == 0:
		return palette['n']
	}
	return palette['t']
}

func lift(x, y int) color.NRGBA {
	switch {
	case x == 0 || x == 3*cell-1 || y == 0 || y == 7:
		return palette['k']
	case y < 3:
		return palette['s']
	case (x+y)%8 < 4:
		return palette['y']
	}
	return palette['i']
}

// burrow is a stone arch with a light inside.
func burrow(x, y int) color.NRGBA {
	dx, dy := 2*x-31, 2*min(y-16, 0)
	switch r := dx*dx + dy*dy; {
	case r > 29*29:
		return transparent
	case r > 20*20 && (y%6 == 0 || noise(x, y) < 12):
		return palette['i']
	case r > 20*20:
		return palette['s']
	case r > 16*16:
		return palette['n']
	case r > 11*11:
		return palette['a']
	}
	return palette['y']
}
