// Package literal reads and writes single Go values in the syntax of prefab
// files, for anything that shows a component's fields to people or takes
// their edits.
//
// # Values
//
// [Parse] stores text in a value and [Format] gives text that Parse reads back
// exactly. [Equal] compares two values as that text would, and [Describe] names
// a type for someone who does not read Go.
//
// A [Reader] and a [Writer] do the same for a prefab, where an entity can be a
// [Ref].
//
// # Fields
//
// [Fields] lists a component's parameters in positional order, [Leaves] does so
// with nested structs spread out, and [Find] resolves a name such as
// "maxHealth", "p1" or "armor.front".
//
// # Text
//
// [IsSpace], [Trim], [QuoteLen], [Unquote] and [Quote] are the rules for spaces
// and quotes, which the file parser shares.
package literal
