package art

import (
	"image"
	"image/color"
)

//go:generate go run ./gen

// The size of a backdrop, which repeats sideways.
const backdropWidth, backdropHeight = 384, 384

// LevelImages returns the images that the maps name, by file name. Tiled needs them
// as files, which go generate writes.
func LevelImages() map[string]image.Image {
	backdrop := func(s shader) image.Image { return sheet(backdropWidth, backdropHeight, 1, s) }
	return map[string]image.Image{
		"tiles.png":     tiles(),
		"sky.png":       backdrop(sky),
		"hills.png":     backdrop(hills),
		"cave-far.png":  backdrop(cave(0x221a3a, 150, 48)),
		"cave-near.png": backdrop(cave(0x2c2249, 95, 64)),
	}
}

// sky has clouds and far mountains.
func sky(x, y int) color.NRGBA {
	peak := 175 - zigzag(x, 192)*2/3 - zigzag(x+20, 48)/3
	switch {
	case y > peak && y < 122+zigzag(x, 12)/2:
		return rgb(0xeef6ff)
	case y > peak:
		return rgb(0x9cbfe6)
	}
	for _, cloud := range []image.Point{{40, 70}, {170, 48}, {250, 92}, {330, 60}} {
		for i, radius := range []int{8, 13, 9} {
			if dx, dy := x-cloud.X-13*i, y-cloud.Y; dy < 3 && dx*dx+dy*dy < radius*radius {
				return rgb(0xffffff)
			}
		}
	}
	band := uint8(min(y/20, 9))
	return color.NRGBA{R: 110 + 10*band, G: 185 + 5*band, B: 250, A: 255}
}

func hills(x, y int) color.NRGBA {
	// mound is the height of a row of parabolas.
	mound := func(x, width, height int) int {
		return 4 * height * (x % width) * (width - x%width) / (width*width + 1)
	}
	switch {
	case y > 205-mound(x+50, 128, 30):
		return rgb(0x6fb98a)
	case y > 200-mound(x, 192, 48):
		return rgb(0x8acba4)
	}
	return transparent
}

// cave has stalactites and stalagmites of one width, which reach about that far.
func cave(hex uint32, reach, width int) shader {
	return func(x, y int) color.NRGBA {
		tooth := func(x, row int) int { return zigzag(x, width) * (40 + noise(x%backdropWidth/width, row)) / width }
		if y < reach-40+tooth(x, 0) || backdropHeight-y < reach-20+tooth(x+width/2, 1) {
			return rgb(hex)
		}
		return transparent
	}
}
