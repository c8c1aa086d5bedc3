package ebitengame

import (
	"image"
	"image/color"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// A Label is text for a HUD or a menu, in a pixel font whose letters are 7 wide and 13
// high. The font has printable ASCII, and shows a mark for anything else.
type Label struct {
	Text string
	// X and Y place the top of the first line, in the pixels given to [New].
	X, Y  float64
	Align Align
	// Scale multiplies the size of the letters. It counts as 1 unless it is above zero.
	Scale float64
	// Wrap, if above zero, is the most pixels that a line may take. A longer one is
	// broken at a space, or inside a word that does not fit.
	Wrap float64
	// Color is white if nil. Outline, unless nil, is drawn around each letter.
	Color, Outline color.Color
}

// Align says which part of each line of a [Label] is at its X.
type Align uint8

// The alignments.
const (
	Left Align = iota
	Center
	Right
)

// DrawLabel draws text on the screen that Overlay was given. It takes the same part
// of the screen with FullResolution as without.
func (g *Game) DrawLabel(screen *ebiten.Image, l Label) {
	if !(l.Scale > 0) {
		l.Scale = 1
	}
	if l.Outline != nil {
		for _, shift := range [...]image.Point{{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}} {
			g.drawLetters(screen, l, shift, l.Outline)
		}
	}
	if l.Color == nil {
		l.Color = color.White
	}
	g.drawLetters(screen, l, image.Point{}, l.Color)
}

// drawLetters draws a label in one colour, moved by some of the font's pixels.
func (g *Game) drawLetters(screen *ebiten.Image, l Label, shift image.Point, c color.Color) {
	face := basicfont.Face7x13
	if g.letters == nil {
		g.letters = ebiten.NewImageFromImage(face.Mask)
	}
	zoom := float64(screen.Bounds().Dy()) / float64(g.height)
	options := ebiten.DrawImageOptions{Filter: ebiten.FilterPixelated}
	options.ColorScale.ScaleWithColor(c)
	for row, line := range l.lines(face.Advance) {
		start := shift.Add(image.Pt(-len(line)*face.Advance*int(min(l.Align, Right))/2, row*face.Height))
		for column, letter := range line {
			box, _, corner, _, _ := face.Glyph(fixed.Point26_6{}, letter)
			options.GeoM.Reset()
			options.GeoM.Translate(float64(start.X+column*face.Advance), float64(start.Y))
			options.GeoM.Scale(l.Scale, l.Scale)
			options.GeoM.Translate(l.X, l.Y)
			options.GeoM.Scale(zoom, zoom)
			screen.DrawImage(g.letters.SubImage(image.Rectangle{corner, corner.Add(box.Size())}).(*ebiten.Image), &options)
		}
	}
}

// lines breaks the text at its newlines and by Wrap, given the width of a letter.
func (l Label) lines(advance int) (lines [][]rune) {
	for text := range strings.SplitSeq(l.Text, "\n") {
		line := []rune(text)
		limit := len(line)
		if fit := l.Wrap / (l.Scale * float64(advance)); fit > 0 && fit < float64(limit) {
			limit = max(int(fit), 1)
		}
		for len(line) > limit {
			end, next := limit, limit
			for i := limit; i > 0; i-- {
				if line[i] == ' ' {
					end, next = i, i+1
					break
				}
			}
			lines, line = append(lines, line[:end]), line[next:]
		}
		lines = append(lines, line)
	}
	return lines
}
