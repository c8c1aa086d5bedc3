package ws

import (
	"fmt"
	"time"
)

// burstSeconds is how many seconds' worth of a rate may come at once, as after a stall in the network.
const burstSeconds = 2

// A bucket limits the rate of something. It starts full, and is for one goroutine at a time.
type bucket struct {
	rate  int    // This many are allowed in a second.
	unit  string // This names them in an error.
	spent float64
	last  time.Time
}

// spend reports whether n more are within the limit.
func (b *bucket) spend(n int, now time.Time) bool {
	rate := float64(b.rate)
	b.spent = max(0, b.spent-now.Sub(b.last).Seconds()*rate) + float64(n)
	b.last = now
	return b.spent <= burstSeconds*rate
}

func (b *bucket) exceeded() error {
	return fmt.Errorf("%w: the limit is %d %s a second", ErrFlood, b.rate, b.unit)
}
