package collide

// Pairs calls found once with the IDs of each two items whose Bounds overlap
// and whose Filters accept each other.
func (t *Tree) Pairs(found func(a, b int32)) {
	for i := range t.nodes {
		switch n := &t.nodes[i]; {
		case !n.Accepts(&n.Filter):
		case n.count == 0:
			t.between(t, int32(i)+1, n.link, found)
		default:
			items := t.leaf(n)
			for j := range items {
				pairWith(&items[j], items[j+1:], found)
			}
		}
	}
}

// PairsWith is Pairs for an item of t and one of u, whose IDs come in that order.
func (t *Tree) PairsWith(u *Tree, found func(a, b int32)) {
	if len(t.nodes) != 0 && len(u.nodes) != 0 {
		t.between(u, 0, 0, found)
	}
}

func pairWith(a *Item, items []Item, found func(a, b int32)) {
	for i := range items {
		if b := &items[i]; a.Overlaps(&b.Bounds) && a.Accepts(&b.Filter) {
			found(a.ID, b.ID)
		}
	}
}

// between finds the pairs with one item under a node of t and one under a node of u. It
// opens the larger first, so a huge item is soon alone, and swells no other search.
func (t *Tree) between(u *Tree, i, j int32, found func(a, b int32)) {
	for {
		a, b := &t.nodes[i], &u.nodes[j]
		if !a.Overlaps(&b.Bounds) || !a.Accepts(&b.Filter) {
			return
		}
		switch first := a.girth() > b.girth(); {
		case first && a.count != 0:
			u.under(j, t.leaf(a), found)
			return
		case first:
			t.between(u, i+1, j, found)
			i = a.link
		case b.count != 0:
			t.under(i, u.leaf(b), func(b, a int32) { found(a, b) })
			return
		default:
			t.between(u, i, j+1, found)
			j = b.link
		}
	}
}

// under finds the pairs of each of some items with those under a node.
func (t *Tree) under(top int32, items []Item, found func(a, b int32)) {
	for k := range items {
		it := &items[k]
		for i, end := top, t.nodes[top].after; i < end; {
			n := &t.nodes[i]
			if i++; !n.Overlaps(&it.Bounds) || !n.Accepts(&it.Filter) {
				i = n.after
			} else if n.count != 0 {
				pairWith(it, t.leaf(n), found)
			}
		}
	}
}

// Near calls found with each item on a layer in mask that overlaps b.
func (t *Tree) Near(b *Bounds, mask uint32, found func(id int32)) {
	for i := int32(0); int(i) < len(t.nodes); {
		n := &t.nodes[i]
		if i++; n.Layer&mask == 0 || !n.Overlaps(b) {
			i = n.after
		} else if n.count != 0 {
			items := t.leaf(n)
			for k := range items {
				if it := &items[k]; it.Layer&mask != 0 && it.Overlaps(b) {
					found(it.ID)
				}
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
	wide := Bounds{n.Min.Sub(r.Girth), n.Max.Add(r.Girth)}
	if _, _, ok := r.enter(&wide); !ok || n.Layer&mask == 0 {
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
