package prefabfile

import (
	"iter"

	"github.com/muster/muster/internal/core"
)

// Blank is the name of the prefab with no components, which every library has. A
// child of an imported file starts from it if it names no other.
const Blank = "(blank)"

// Imported is the content of a [File] in another format, such as a Tiled map. The
// File's Text is that file's, and its Children hold only the names of their prefabs.
type Imported struct {
	Root     Entity
	Children []Entity // There is one for each of the File's.
	Warnings []Problem
	// Mend, unless nil, corrects a live child's component after a reload has merged
	// it field by field. Each argument points to a component of one type: the result,
	// what the entity had, and what the old and the new file give. Only the first may
	// be written, and not through its slices. Mend reports whether it wrote.
	Mend func(merged, had, old, next any) bool
}

// An Entity is what an imported file says about its root or about one child.
type Entity struct {
	// Key tells a child from the others for as long as it is in the file. A
	// reference can use it as the child's name.
	Key    string
	Offset int
	// Adds are the types that the entity has before its overrides, whatever its prefab.
	Adds      []core.Key
	Overrides []Override
	// Finish edits the components once the overrides are in, and may run many times
	// and on several goroutines. A field that an override has set keeps that value.
	Finish func(Components) error
}

// An Override sets one field, or adds a component.
type Override struct {
	// Key is as on a child line. It may also be a field's name alone, if only one of
	// the entity's components has such a field.
	Key    string
	Offset int
	// Text goes into a text field as it is. Any other field reads Value, which is in
	// the syntax of a prefab.
	Text, Value string
	// NotText makes it an error for the field to be text.
	NotText bool
	// Optional leaves out the warning for a field that no component has. So does
	// having the component KeptIn, unless that is nil.
	Optional bool
	KeptIn   *core.Key
	// Grouped says that what is before the Key's dot need not be a component's name.
	Grouped bool
}

// Components are those of an entity that is being described. Each pointer is to a
// value of the key's type, which the caller may edit.
type Components interface {
	// Find returns nil if there is no such component.
	Find(core.Key) any
	// Add first adds the type's default if there is no such component.
	Add(core.Key) any
	Remove(core.Key)
	// Below yields the values of a type that the descendants have from their prefabs,
	// which the caller must not edit.
	Below(core.Key) iter.Seq[any]
	// Ref returns what stands in a value for the child with a key, or for the file's
	// root if that is empty.
	Ref(key string) core.ID
}

// Find is [Components.Find] for a type.
func Find[T any](c Components) *T {
	p, _ := c.Find(core.KeyFor[T]()).(*T)
	return p
}

// Add is [Components.Add] for a type.
func Add[T any](c Components) *T { return c.Add(core.KeyFor[T]()).(*T) }

// An Importer is a prefab.Library, as seen by a package that reads another format.
type Importer interface {
	// Load and Reload are like the Library's own.
	Load(files []*File) error
	Reload(files []*File, worlds []*core.World) (changed []string, err error)
	// File returns the file of a prefab, or nil.
	File(name string) *File
}

// ImporterOf takes a *prefab.Library. Package prefab sets it, which keeps these
// types out of that package's API.
var ImporterOf func(library any) Importer
