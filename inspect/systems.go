package inspect

import (
	"fmt"
	"time"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/system"
)

const (
	graphFrames = 120
	// linger is how long times are recorded after the page last asked for them.
	linger = 3 * time.Second
)

// A recorder keeps each system's time in each of the last frames, while a page
// asks for them.
type recorder struct {
	recording bool
	series    map[string]*series
	frames    int
	played    uint64 // This is the Scheduler's count at the last frame recorded.

	askedAt time.Time
	unasked int // updates since then
}

type series struct {
	timing system.Timing
	ring   [graphFrames]sample
}

type sample struct {
	time time.Duration
	ran  bool
}

// want starts or prolongs the recording. What was recorded before stays if it is
// still the latest, as in a pause.
func (r *recorder) want(infos []system.Info, played uint64) {
	if !r.recording {
		if r.series == nil || r.played != played {
			*r = recorder{series: make(map[string]*series, len(infos)), played: played}
		}
		r.take(infos, false)
	}
	r.recording, r.askedAt, r.unasked = true, time.Now(), 0
}

// record takes in the update that has just run. The graph stands still during a pause.
func (r *recorder) record(infos []system.Info, played uint64) {
	r.take(infos, played != r.played)
	r.played = played
	// Where frames are slow, the page needs a few of them to ask again.
	r.unasked++
	r.recording = r.unasked <= 4 || time.Since(r.askedAt) <= linger
}

func (r *recorder) take(infos []system.Info, asFrame bool) {
	for _, info := range infos {
		one := r.series[info.Name]
		if one == nil || info.Timing.Runs < one.timing.Runs { // new, or removed and added again
			one = new(series)
			r.series[info.Name] = one
		}
		if asFrame {
			one.ring[r.frames%graphFrames] = sample{info.Timing.Total - one.timing.Total, info.Timing.Runs > one.timing.Runs}
		}
		one.timing = info.Timing
	}
	if asFrame {
		r.frames++
	}
}

// fill gives a row its system's time in each recorded frame, oldest first, and its
// mean over those in which it ran.
func (r *recorder) fill(row *systemRow) {
	row.Times = make([]time.Duration, min(r.frames, graphFrames))
	var total time.Duration
	for i, one := 0, r.series[row.Name]; one != nil && i < len(row.Times); i++ {
		s := one.ring[(r.frames-len(row.Times)+i)%graphFrames]
		if row.Times[i] = s.time; s.ran {
			row.Ran, total = row.Ran+1, total+s.time
		}
	}
	row.Mean = total / time.Duration(max(row.Ran, 1))
}

type systemsReply struct {
	Frames  int         `json:"frames"` // the width of the graph
	Systems []systemRow `json:"systems"`
}

type systemRow struct {
	Name    string          `json:"name"`
	Label   string          `json:"label"`
	Phase   string          `json:"phase"`
	Fixed   bool            `json:"fixed"`
	Enabled bool            `json:"enabled"`
	Runs    int64           `json:"runs"`
	Times   []time.Duration `json:"times"`
	Ran     int             `json:"ran"`
	Mean    time.Duration   `json:"mean"`
}

func (g *game) systems() systemsReply {
	infos := g.scheduler.Systems()
	g.times.want(infos, g.probe.Outcome().Played)
	r := systemsReply{graphFrames, make([]systemRow, len(infos))}
	for i, info := range infos {
		r.Systems[i] = systemRow{
			Name: info.Name, Label: label(info.Name), Phase: info.Phase.String(), Fixed: g.scheduler.IsFixed(info.Phase),
			Enabled: info.Enabled, Runs: info.Timing.Runs,
		}
		g.times.fill(&r.Systems[i])
	}
	return r
}

// enable switches an entity, or else a system.
func (g *game) enable(c change) (any, error) {
	if !c.Entity.IsZero() {
		return nil, g.enableEntity(c)
	}
	if err := g.scheduler.SetEnabled(c.Name, c.on()); err != nil {
		return nil, fmt.Errorf("no system has the name %s", literal.Show(c.Name))
	}
	g.switched[c.Name] = c.on()
	return nil, nil
}

// forgetOverruledSwitches drops the clients' switches that the game has since turned back.
func (g *game) forgetOverruledSwitches() {
	for _, info := range g.scheduler.Systems() {
		if g.switched[info.Name] != info.Enabled {
			delete(g.switched, info.Name)
		}
	}
}

// pause, with a history, keeps the frame as it ended: a change of state waits for the next.
func (g *game) pause(c change) (any, error) {
	if g.history.retake(g); g.history != nil && c.on() {
		g.probe.HoldStates()
	}
	g.scheduler.SetPaused(c.on())
	return nil, nil
}

func (g *game) step(change) (any, error) {
	if g.history.retake(g); g.history != nil {
		g.history.stepping = true
	}
	g.scheduler.Step()
	g.awaited = true
	return nil, nil
}
