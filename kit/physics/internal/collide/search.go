package collide

// Pairs calls found once with the IDs of each two items whose Bounds overlap
// and whose Filters accept each other.
func (t *Tree) Pairs(found func(a, b int32)) {
	for i := range t.nodes {
		switch n := &t.nodes[i]; {
		case !n.Accepts(&n.Filter):
		case n.count == 0:
			t.between(int32(i)+1, n.link, found)
		default:
			items := t.leaf(n)
			for j := range items {
				pairWith(&items[j], items[j+1:], found)
			}
		}
	}
}

func pairWith(a *Item, items []Item, found func(a, b int32)) {
	for i := range items {
		if b := &items[i]; a.Overlaps(&b.Bounds) && a.Accepts(&b.Filter) {
			found(a.ID, b.ID)
		}
	}
}

// between finds the pairs with one item under each of two nodes. It opens the
// larger node first, so a huge item is soon alone, and swells no other search.
func (t *Tree) between(i, j int32, found func(a, b int32)) {
	for {
		a, b := &t.nodes[i], &t.nodes[j]
		if !a.Overlaps(&b.Bounds) || !a.Accepts(&b.Filter) {
			return
		}
		if a.count != 0 && b.count != 0 {
			items := t.leaf(a)
			for k := range items {
				if items[k].Overlaps(&b.Bounds) {
					pairWith(&items[k], t.leaf(b), found)
				}
			}
			return
		}
		if b.count != 0 || a.count == 0 && a.girth() > b.girth() {
			t.between(i+1, j, found)
			i = a.link
		} else {
			t.between(i, j+1, found)
			j = b.link
		}
	}
}

// Near calls found with each item on a layer in mask that overlaps b.
func (t *Tree) Near(b *Bounds, mask uint32, found func(id int32)) {
	if len(t.nodes) != 0 {
		t.near(0, b, mask, found)
	}
}

func (t *Tree) near(i int32, b *Bounds, mask uint32, found func(id int32)) {
	switch n := &t.nodes[i]; {
	case n.Layer&mask == 0 || !n.Overlaps(b):
	case n.count == 0:
		t.near(i+1, b, mask, found)
		t.near(n.link, b, mask, found)
	default:
		items := t.leaf(n)
		for k := range items {
			if it := &items[k]; it.Layer&mask != 0 && it.Overlaps(b) {
				found(it.ID)
			}
		}
	}
}

// Along calls found with each item on a layer in mask that r may hit, roughly
// nearest first. Found may shorten r.
func (t *Tree) Along(r *Ray, mask uint32, found func(id int32)) {
	if len(t.nodes) != 0 {
		t.along(0, r, mask, found)
	}
}

func (t *Tree) along(i int32, r *Ray, mask uint32, found func(id int32)) {
	n := &t.nodes[i]
	if _, _, ok := r.enter(&n.Bounds); !ok || n.Layer&mask == 0 {
		return
	}
	if n.count != 0 {
		items := t.leaf(n)
		for k := range items {
			if items[k].Layer&mask != 0 {
				found(items[k].ID)
			}
		}
		return
	}
	first, second := i+1, n.link
	if a, b := &t.nodes[first], &t.nodes[second]; a.Min.Add(a.Max).Dot(r.Dir) > b.Min.Add(b.Max).Dot(r.Dir) {
		first, second = second, first
	}
	t.along(first, r, mask, found)
	t.along(second, r, mask, found)
}
