package main

import (
	"bytes"
	"fmt"
	"math"

	"github.com/muster/muster/view"
)

// Sizes in the plot, in pixels.
const (
	chartLeft, chartWidth, chartHeight = 90, 520, 150
	fieldLeft, fieldTop, fieldSize     = 670, 40, 610
)

const maxDrawn = 25_000 // agents in the picture

func (fl *flock) csv() []byte {
	out := []byte("tick,population,births,deaths,neighbors,local_alignment,global_alignment\n")
	for i, s := range fl.history {
		out = fmt.Appendf(out, "%d,%d,%d,%d,%.4f,%.4f,%.4f\n", i+1, s.population, s.births, s.deaths, s.neighbors, s.local, s.global)
	}
	return out
}

// plot returns an SVG of the history, beside a picture of the flock as it is now.
func (fl *flock) plot() []byte {
	out := bytes.NewBufferString(`<svg xmlns="http://www.w3.org/2000/svg" width="1310" height="710" font-family="sans-serif" font-size="13" text-anchor="middle">
<rect width="100%" height="100%" fill="white"/>
`)
	fl.chart(out, 40, "agents", curve{"population", func(s sample) float64 { return float64(s.population) }})
	fl.chart(out, 270, "agents per tick",
		curve{"births", func(s sample) float64 { return float64(s.births) }},
		curve{"deaths", func(s sample) float64 { return float64(s.deaths) }})
	fl.chart(out, 500, "alignment",
		curve{"with neighbours", func(s sample) float64 { return max(s.local, 0) }},
		curve{"whole flock", func(s sample) float64 { return s.global }})
	fl.picture(out)
	return append(out.Bytes(), "</svg>\n"...)
}

type curve struct {
	name  string
	value func(sample) float64
}

// chart draws one or two curves against the tick, on axes that start at zero.
func (fl *flock) chart(out *bytes.Buffer, top float64, unit string, curves ...curve) {
	ticks, highest := float64(max(len(fl.history), 1)), 1.0
	for _, c := range curves {
		for _, s := range fl.history {
			highest = max(highest, c.value(s))
		}
	}
	step := roundStep(highest)
	highest = step * math.Ceil(highest/step)
	x := func(tick float64) float64 { return chartLeft + chartWidth*tick/ticks }
	y := func(v float64) float64 { return top + chartHeight*(1-v/highest) }
	for v := 0.0; v < highest+step/2; v += step {
		fmt.Fprintf(out, `<path d="M%d %.1fh%d" stroke="#ddd"/>`, chartLeft, y(v), chartWidth)
		fmt.Fprintf(out, `<text x="%d" y="%.1f" text-anchor="end">%.8g</text>`+"\n", chartLeft-6, y(v)+4, v)
	}
	for tick := 0.0; tick <= ticks; tick += max(roundStep(ticks), 1) {
		fmt.Fprintf(out, `<path d="M%.1f %.1fv5" stroke="black"/><text x="%.1[1]f" y="%.1[3]f">%.0f</text>`+"\n", x(tick), y(0), y(0)+19, tick)
	}
	fmt.Fprintf(out, `<path d="M%d %.1fv%dh%d" stroke="black" fill="none"/>`, chartLeft, top, chartHeight, chartWidth)
	fmt.Fprintf(out, `<text x="%.1f" y="%.1f">tick</text>`, x(ticks/2), y(0)+38)
	fmt.Fprintf(out, `<text transform="translate(20 %.1f) rotate(-90)">%s</text>`+"\n", y(highest/2), unit)
	for i, c := range curves {
		color := [...]string{"#0072b2", "#d55e00"}[i]
		fmt.Fprintf(out, `<text x="%d" y="%.1f" fill="%s" text-anchor="start">— %s</text>`, chartLeft+150*i, top-10, color, c.name)
		fmt.Fprintf(out, `<polyline stroke="%s" stroke-width="1.5" fill="none" points="`, color)
		for t, s := range fl.history {
			fmt.Fprintf(out, "%.1f,%.1f ", x(float64(t+1)), y(c.value(s)))
		}
		out.WriteString("\"/>\n")
	}
}

// roundStep returns a round number that cuts a span into two to five parts.
func roundStep(span float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(span/2)))
	for _, step := range []float64{power, 2 * power} {
		if span <= 5*step {
			return step
		}
	}
	return 5 * power
}

// picture draws agents as strokes along their headings, which also give the hues.
func (fl *flock) picture(out *bytes.Buffer) {
	fmt.Fprintf(out, `<rect x="%d" y="%d" width="%d" height="%[3]d" fill="#10141c"/>`+"\n", fieldLeft, fieldTop, fieldSize)
	drawn, scale := 0, fieldSize/fl.side
	for _, b := range view.Of[Boid](fl.world).Shuffled(0) {
		at, tail := b.Position.Mul(scale), b.Heading.Mul(-3)
		hue := 180 + math.Atan2(float64(tail[1]), float64(tail[0]))*180/math.Pi
		fmt.Fprintf(out, `<path d="M%.1f %.1fl%.1f %.1f" stroke="hsl(%.0f,85%%,62%%)"/>`+"\n", fieldLeft+at[0], fieldTop+at[1], tail[0], tail[1], hue)
		if drawn++; drawn == maxDrawn {
			break
		}
	}
	fmt.Fprintf(out, `<text x="%d" y="%d">%d of %d agents after tick %d, coloured by heading</text>`+"\n",
		fieldLeft+fieldSize/2, fieldTop-10, drawn, fl.world.Len(), len(fl.history))
}
