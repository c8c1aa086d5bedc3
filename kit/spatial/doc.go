// Package spatial finds the neighbours of points, in 2D and 3D. It has no cell
// size or bounds to choose. For shapes and rays, see physics.Space.
//
// # Filling an index
//
// [Collect] fills an [Index] with entities at their world positions. To store
// values of your own, call [Index.Clear], [Index.Add] for each point, and then
// [Index.Build]. When the points move, fill it again.
//
// # Finding everything in a radius
//
// Range over [Index.Within]. Each [Neighbor] has its position, value and distance.
//
// # Finding the nearest few
//
// [Index.Nearest] appends the nearest k in a radius to a slice. Its predicate
// can skip the entity that asks.
//
// # Asking from parallel workers
//
// Any number of goroutines may ask at once. Neither filling nor asking
// allocates once the Index, and the slice given to Nearest, have grown to size.
//
// # Repeating a simulation
//
// Results and their order depend only on the points and the order in which they
// were added, and not on the platform.
//
// # Bad values
//
// A position that holds a NaN or an infinity is never found, and finds nothing.
package spatial
