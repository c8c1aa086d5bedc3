package save

import (
	"fmt"
	"slices"

	"github.com/muster/muster/internal/core"
	"github.com/muster/muster/internal/entity"
	"github.com/muster/muster/registry"
)

// chooseIDs gives fresh ids to all the saved entities, or to those that the options ask for.
func (l *loader) chooseIDs(op string, all bool) error {
	ifTaken := l.freshIfTaken && !l.replace
	if !all && !ifTaken && l.newIDs == nil {
		return nil
	}
	saved := l.file.AllIDs()
	changing := saved
	if !all {
		changing = slices.DeleteFunc(slices.Clone(saved), func(id core.ID) bool { return !ifTaken || l.w.Slot(id) == 0 })
	}
	fresh := l.w.FreshIDs(op, l.file.Checksum, len(changing))
	l.renamed = make(map[registry.Entity]registry.Entity, len(changing))
	for i, id := range changing {
		l.renamed[registry.Entity(id)] = registry.Entity(fresh.At(i))
	}
	if l.newIDs != nil {
		if err := l.rename(saved, l.newIDs[0], l.newIDs[1]); err != nil {
			return err
		}
	}
	if l.ids = []entity.Run{fresh}; len(changing) < len(saved) || l.newIDs != nil {
		l.ids = nil
		for _, id := range saved {
			l.ids = entity.AppendToRuns(l.ids, l.follow(id))
		}
	}
	return nil
}

func (l *loader) rename(saved []core.ID, from, to registry.Entity) error {
	switch {
	case to.IsZero() || !slices.Contains(saved, core.ID(from)):
		return fmt.Errorf("WithID: the save must have %v, and the new id must not be zero: %w", from, registry.ErrDead)
	case slices.ContainsFunc(saved, func(id core.ID) bool { return id != core.ID(from) && l.follow(id) == core.ID(to) }):
		return fmt.Errorf("WithID: in the save, entity %v %w", to, registry.ErrExists)
	}
	l.renamed[from] = to
	return nil
}

// follow returns the entity that a saved reference stands for.
func (l *loader) follow(id core.ID) core.ID {
	if fresh, ok := l.renamed[registry.Entity(id)]; ok {
		return core.ID(fresh)
	}
	return id
}

// describe ends the load, and hands over the map of renamed entities with the others added.
func (l *loader) describe() Copy {
	isChild := make([]bool, l.file.Len)
	for child := range l.file.Parents.Pairs() {
		isChild[child] = true
	}
	c := Copy{IDs: l.renamed, Entities: make([]registry.Entity, l.file.Len)}
	if c.IDs == nil {
		c.IDs = make(map[registry.Entity]registry.Entity, l.file.Len)
	}
	for i, id := range l.file.AllIDs() {
		e := registry.Entity(l.follow(id))
		if c.IDs[registry.Entity(id)], c.Entities[i] = e, e; !isChild[i] {
			c.Roots = append(c.Roots, e)
		}
	}
	return c
}
