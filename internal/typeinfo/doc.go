// Package typeinfo describes a Go type once, for every package that walks types.
//
// [Of] returns the description. It says whether the type is an entity, what its
// fields and their tags are, where its pointers lie, and which methods for
// cloning and marshalling it has. What to do with those facts is left to the
// caller: a save and a prefab skip different fields, but read the same tags.
//
// A type's fields and array elements are described along with it. What it only
// refers to is described when first asked for, so a pointer into a large library
// costs nothing, and a type may refer to itself.
package typeinfo
