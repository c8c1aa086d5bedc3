package inspect

import (
	"time"

	"github.com/muster/muster/system"
)

const (
	graphFrames = 120
	// linger is how long times are recorded after the page last asked for them.
	linger = 3 * time.Second
)

// A recorder keeps each system's time in each of the last frames, while a page
// is showing them.
type recorder struct {
	series map[string]*series // nil while it is not recording
	frames int
	steps  int // single steps that the page asked for and that have not run

	askedAt time.Time
	unasked int // updates since then
}

type series struct {
	total time.Duration
	ring  [graphFrames]time.Duration
}

func (r *recorder) recording() bool { return r.series != nil }

// want starts or prolongs the recording.
func (r *recorder) want(infos []system.Info) {
	if !r.recording() {
		*r = recorder{series: make(map[string]*series, len(infos))}
		for _, info := range infos {
			r.series[info.Name] = &series{total: info.Timing.Total}
		}
	}
	r.askedAt, r.unasked = time.Now(), 0
}

// record takes in the frame that has just run. The graph stands still during a pause.
func (r *recorder) record(s *system.Scheduler) {
	// Where frames are slow, the page needs a few of them to ask again.
	if r.unasked++; r.unasked > 4 && time.Since(r.askedAt) > linger {
		*r = recorder{}
		return
	}
	running := !s.Paused() || r.steps > 0
	r.steps = max(r.steps-1, 0)
	for _, info := range s.Systems() {
		one := r.series[info.Name]
		if one == nil || info.Timing.Total < one.total { // new, or removed and added again
			one = new(series)
			r.series[info.Name] = one
		}
		if running {
			one.ring[r.frames%graphFrames] = info.Timing.Total - one.total
		}
		one.total = info.Timing.Total
	}
	if running {
		r.frames++
	}
}

// times returns a system's time in each recorded frame, oldest first.
func (r *recorder) times(name string) []time.Duration {
	list := make([]time.Duration, min(r.frames, graphFrames))
	for i, one := 0, r.series[name]; one != nil && i < len(list); i++ {
		list[i] = one.ring[(r.frames-len(list)+i)%graphFrames]
	}
	return list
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
}

func (g *game) systems() systemsReply {
	infos := g.scheduler.Systems()
	g.times.want(infos)
	r := systemsReply{graphFrames, make([]systemRow, len(infos))}
	for i, info := range infos {
		r.Systems[i] = systemRow{
			Name: info.Name, Label: label(info.Name), Phase: info.Phase.String(), Fixed: g.scheduler.IsFixed(info.Phase),
			Enabled: info.Enabled, Runs: info.Timing.Runs, Times: g.times.times(info.Name),
		}
	}
	return r
}
