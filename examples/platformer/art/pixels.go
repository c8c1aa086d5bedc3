// Package art makes the game's pictures and sounds.
package art

import (
	"image"
	"image/color"
)

// cell is the side of a tile, and of most sprites, in pixels.
const cell = 16

// A shader gives the colour of a pixel. Y points down.
type shader func(x, y int) color.NRGBA

var transparent color.NRGBA

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// palette gives the colours of the letters that drawings are written in.
var palette = map[byte]color.NRGBA{
	'k': rgb(0x241a33), 'w': rgb(0xfff6e5), 'o': rgb(0xf2803a), 'p': rgb(0xffb0b8),
	'b': rgb(0x3f8cf0), 'c': rgb(0x8ff0f0), 'n': rgb(0x7a4630), 't': rgb(0xc8925a),
	'r': rgb(0xe03e52), 'v': rgb(0x9a62d0), 'y': rgb(0xffd84a), 'a': rgb(0xdd9a22),
	'g': rgb(0x62c554), 'd': rgb(0x2f8a4a), 's': rgb(0xb4bcd0), 'i': rgb(0x666c8a),
}

// drawing shows rows of letters, with the last row at the bottom of a cell.
func drawing(rows ...string) shader {
	return func(x, y int) color.NRGBA {
		if y -= cell - len(rows); y < 0 || y >= len(rows) || x < 0 || x >= len(rows[y]) {
			return transparent
		}
		return palette[rows[y][x]]
	}
}

// outlined puts a dark line around what s draws.
func outlined(s shader) shader {
	return func(x, y int) color.NRGBA {
		if s(x, y) == transparent && s(x-1, y).A|s(x+1, y).A|s(x, y-1).A|s(x, y+1).A != 0 {
			return palette['k']
		}
		return s(x, y)
	}
}

// sheet lays frames of one size out in rows.
func sheet(width, height, columns int, frames ...shader) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, width*columns, height*len(frames)/columns))
	for i, frame := range frames {
		for p := range width * height {
			x, y := p%width, p/width
			picture.SetNRGBA(i%columns*width+x, i/columns*height+y, frame(x, y))
		}
	}
	return picture
}

// strip lays frames of one cell out side by side.
func strip(frames ...shader) *image.NRGBA { return sheet(cell, cell, len(frames), frames...) }

// noise returns a number from 0 to 99 that looks random, and is the same on every machine.
func noise(x, y int) int {
	h := uint32(x)*0x9e3779b1 + uint32(y)*0x7f4a7c15 + 1
	h = (h ^ h>>15) * 0x2c9277b5
	return int((h ^ h>>13) % 100)
}

// zigzag rises from 0 to half its period, and falls again.
func zigzag(x, period int) int { return min(x%period, period-x%period) }

func abs(x int) int { return max(x, -x) }
