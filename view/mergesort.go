package view

// The sorts of package slices gain little from input that is nearly in order, or
// pay for it in swaps. This one needs about one comparison for each item then.

const (
	shortRun = 12 // Up to this many items are sorted by insertion.
	streak   = 4  // After this many from one side, a merge searches ahead on that side.
)

// before is a total order: that of cmp, and then that of the ids.
func before[R any](a, b *item[R], cmp func(a, b R) int) bool {
	c := cmp(a.row, b.row)
	return c < 0 || c == 0 && a.id.Before(b.id)
}

// mergeSort sorts items, with as many spare ones to work in. Whatever cmp
// returns, it leaves the same items.
func mergeSort[R any](items, spare []item[R], cmp func(a, b R) int) {
	if len(items) <= shortRun {
		insertionSort(items, cmp)
		return
	}
	mid := len(items) / 2
	mergeSort(items[:mid], spare, cmp)
	mergeSort(items[mid:], spare, cmp)
	// The items on the left that come before all on the right stay where they are.
	lo := mid - gallop(mid, func(i int) bool { return before(&items[mid], &items[mid-1-i], cmp) })
	if lo < mid {
		merge(items[lo:], spare[:copy(spare, items[lo:mid])], cmp)
	}
}

func insertionSort[R any](items []item[R], cmp func(a, b R) int) {
	for i := 1; i < len(items); i++ {
		if !before(&items[i], &items[i-1], cmp) {
			continue
		}
		it, j := items[i], i
		for ; j == i || j > 0 && before(&it, &items[j-1], cmp); j-- {
			items[j] = items[j-1]
		}
		items[j] = it
	}
}

// merge fills out from left and from its own items after the first len(left).
func merge[R any](out, left []item[R], cmp func(a, b R) int) {
	right, lead := out[len(left):], 0 // The lead is positive for a streak on the right.
	for len(left) > 0 && len(right) > 0 {
		n := 1
		switch {
		case lead >= streak:
			n, lead = gallop(len(right), func(i int) bool { return before(&right[i], &left[0], cmp) }), 0
			right = right[copy(out, right[:n]):]
		case lead <= -streak:
			n, lead = gallop(len(left), func(i int) bool { return before(&left[i], &right[0], cmp) }), 0
			left = left[copy(out, left[:n]):]
		case before(&right[0], &left[0], cmp):
			out[0], right, lead = right[0], right[1:], max(lead, 0)+1
		default:
			out[0], left, lead = left[0], left[1:], min(lead, 0)-1
		}
		out = out[n:]
	}
	copy(out, left)
}

// gallop returns how many of the first n indices hold, given that those come
// first. Its cost follows the logarithm of the result.
func gallop(n int, holds func(i int) bool) int {
	lo, hi := 0, 1
	for hi <= n && holds(hi-1) {
		lo, hi = hi, 2*hi
	}
	for hi = min(hi-1, n); lo < hi; {
		if mid := lo + (hi-lo)/2; holds(mid) {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}
