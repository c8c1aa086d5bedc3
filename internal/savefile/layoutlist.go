package savefile

// AppendLayouts appends some layouts and their parts, as a save lists them, and then
// the place of each in that list. Equal Go types give equal bytes.
func AppendLayouts(buf []byte, roots ...*Layout) []byte {
	b := Builder{Buf: buf}
	b.listLayouts(roots)
	for _, l := range roots {
		b.number(b.layouts[l])
	}
	return b.Buf
}

// CutLayouts checks and reads what AppendLayouts wrote for n layouts.
func CutLayouts(data []byte, n int) (roots []*Layout, rest []byte, err error) {
	p := parser{data: data}
	for p.readLayouts(); len(roots) < n && p.err == nil; {
		roots = append(roots, p.layout())
	}
	return roots, p.data, p.err
}

// listLayouts writes some layouts and all their parts, and notes their places.
func (b *Builder) listLayouts(roots []*Layout) {
	layouts := make([]*Layout, 0, 32)
	if b.layouts == nil {
		b.layouts = map[*Layout]int{}
	}
	place := func(l *Layout) int {
		if _, ok := b.layouts[l]; !ok {
			b.layouts[l] = len(layouts)
			layouts = append(layouts, l)
		}
		return b.layouts[l]
	}
	for _, l := range roots {
		place(l)
	}
	count := len(b.Buf)
	b.number(0)
	for i := 0; i < len(layouts); i++ {
		l := layouts[i]
		switch b.Buf = append(b.Buf, byte(l.Kind)); l.Kind {
		case Array:
			b.number(l.Len)
		case Map:
			b.number(place(l.Key))
		case Struct:
			b.number(len(l.Fields))
			for _, f := range l.Fields {
				b.Buf = AppendString(b.Buf, f.Name)
				b.number(place(f.Layout))
			}
		}
		if l.Elem != nil {
			b.number(place(l.Elem))
		}
	}
	le.PutUint32(b.Buf[count:], uint32(len(layouts)))
}

func (p *parser) layout() *Layout {
	if i := p.place("layout", len(p.layouts)); p.err == nil {
		return &p.layouts[i]
	}
	return nil
}

func (p *parser) readLayouts() {
	p.layouts = make([]Layout, p.count(1))
	for i := 0; i < len(p.layouts) && p.err == nil; i++ {
		l := &p.layouts[i]
		switch l.Kind = Kind(p.uint(1)); {
		case l.Kind == 0:
			p.fail("a layout has no kind")
		case l.Kind >= kindEnd:
			p.fail("%w: it has values of kind %d", ErrNewer, uint8(l.Kind))
		case l.Kind == Array:
			l.Len, l.Elem = p.place("array of length", MaxWidth+1), p.layout()
		case l.Kind == Map:
			l.Key, l.Elem = p.layout(), p.layout()
		case l.Kind == List || l.Kind == Pointer:
			l.Elem = p.layout()
		case l.Kind == Struct:
			seen := map[string]bool{}
			for n := p.count(6); n > 0 && p.err == nil; n-- {
				l.Fields = append(l.Fields, Field{p.name(seen), p.layout()})
			}
		}
	}
	for i := 0; i < len(p.layouts) && p.err == nil; i++ {
		if err := p.layouts[i].Measure(); err != nil {
			p.fail("%w", err)
		}
	}
}
