package wire

import (
	"slices"
	"sort"
)

// A Span is the sequence numbers from First to Last.
type Span struct{ First, Last uint64 }

// Receipts is the packets that a mirror has taken. The zero value has none.
//
// Whenever it reports a packet, it reports every later one that it has. The server relies
// on that: a record that came too late to be kept is never the newest to be acknowledged.
type Receipts struct {
	spans []receipt // These ascend, and do not touch.
	floor uint64    // A packet below this has been taken, or is too late.
}

type receipt struct {
	Span
	reports int
}

const (
	maxSpans = 1 << 14
	// maxReports is how often a span is reported. If all are lost, its contents come again.
	maxReports = 8
)

// after returns the place of the first span that ends at or after a number.
func (r *Receipts) after(sequence uint64) int {
	return sort.Search(len(r.spans), func(i int) bool { return r.spans[i].Last >= sequence })
}

// Wants reports whether a packet is neither a repeat nor too late.
func (r *Receipts) Wants(sequence uint64) bool {
	i := r.after(sequence)
	return sequence >= r.floor && (i == len(r.spans) || r.spans[i].First > sequence)
}

// Add notes a packet that is wanted.
func (r *Receipts) Add(sequence uint64) {
	i, joined := r.after(sequence), Span{sequence, sequence}
	from, to := i, i
	if i > 0 && r.spans[i-1].Last+1 == sequence {
		from, joined.First = i-1, r.spans[i-1].First
	}
	if i < len(r.spans) && r.spans[i].First == sequence+1 {
		to, joined.Last = i+1, r.spans[i].Last
	}
	if r.spans = slices.Replace(r.spans, from, to, receipt{Span: joined}); len(r.spans) > maxSpans {
		r.forget(maxSpans / 2)
	}
}

// forget drops the n oldest spans.
func (r *Receipts) forget(n int) {
	if n > 0 {
		r.floor = r.spans[n-1].Last + 1
		r.spans = slices.Delete(r.spans, 0, n)
	}
}

// Append reports the spans, newest first, as far as they fit in a buf of limit bytes.
// Each is its distance below the one before, plus one, and its length less one. A zero ends them.
func (r *Receipts) Append(buf []byte, limit int) []byte {
	old := 0
	for old < len(r.spans)-1 && r.spans[old].reports >= maxReports {
		old++
	}
	i := len(r.spans) - 1
	for ; i >= old; i-- {
		s, place := &r.spans[i], r.spans[i].Last+1
		if i < len(r.spans)-1 {
			place = r.spans[i+1].First - s.Last
		}
		longer := AppendNumbers(buf, place, s.Last-s.First)
		if len(longer) >= limit {
			break
		}
		buf = longer
		s.reports++
	}
	r.forget(i + 1)
	return append(buf, 0)
}

// AppendSpans reads what Receipts.Append wrote, and appends it to a list.
func (r *Reader) AppendSpans(list []Span) []Span {
	for first := len(list); ; {
		place := r.Number()
		if place == 0 {
			return list
		}
		last, length := place-1, r.Number()
		if len(list) > first {
			last = list[len(list)-1].First - place
		}
		if last > MaxNumber || length > last {
			r.fail()
			return list
		}
		list = append(list, Span{last - length, last})
	}
}
