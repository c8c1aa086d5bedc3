package art

import (
	"image"
	"slices"
)

// fox returns the frames of the hero: two standing, four running, rising, falling and hurt.
func fox() image.Image {
	body := []string{
		".....o....o.....",
		".....oo..oo.....",
		".....opoopo.....",
		"....oooooooo....",
		"....oookooko....",
		"....oookookow...",
		"....woooowwwwk..",
		".w...wwwwwww....",
		".ww..bbbbbb.....",
		".ooo.obbwwo.....",
		"..ooooowwwo.....",
		"...oooowwwo.....",
	}
	hurt := slices.Clone(body)
	hurt[4], hurt[5] = "....oooooooo....", "....ookkokkow..."
	pose := func(top []string, legs ...string) shader { return outlined(drawing(slices.Concat(top, legs)...)) }
	return strip(
		pose(body, ".....oo.oo......", ".....nn.nn......"),
		pose(body, ".....nn.nn......"),
		pose(body, "....oo...oo.....", "...nn.....nn....", "................"),
		pose(body, ".....oo.oo......", "....nn..nn......"),
		pose(body, "......ooo.......", "......nnn.......", "................"),
		pose(body, ".....ooooo......", ".....nn..nn....."),
		pose(body, ".....oo..onn....", "....nn..........", "................"),
		pose(body, "...nno...onn....", "................", "................"),
		pose(hurt, "...nno...onn....", "................", "................"),
	)
}

func beetle() image.Image {
	shell := []string{
		"....rrrrr.....s.",
		"...rpprrrr...s..",
		"..rprrrkrrr.s...",
		"..rrkrrrrrriii..",
		".rrrrrrrkrriwki.",
		".rrrrkrrrrriwki.",
		".rrrrrrrrrriiii.",
		"..iiiiiiiiiii...",
	}
	pose := func(legs string) shader { return outlined(drawing(append(slices.Clone(shell), legs)...)) }
	return strip(pose("..s...s...s....."), pose("....s...s...s..."))
}

func bat() image.Image {
	return strip(outlined(drawing(
		".v............v.",
		".vv...v..v...vv.",
		".vvv..vvvv..vvv.",
		".vpvvvvvvvvvvpv.",
		"..vppvyvvyvppv..",
		"...vvvvvvvvvv...",
		"......wvvw......",
		".......vv.......",
		"", "", "", "", "",
	)), outlined(drawing(
		"......v..v......",
		"......vvvv......",
		"....vvvvvvvv....",
		"..vvvvyvvyvvvv..",
		".vvppvvvvvvppvv.",
		".vpv..wvvw..vpv.",
		".vv....vv....vv.",
		".v............v.",
		"", "", "", "",
	)))
}
