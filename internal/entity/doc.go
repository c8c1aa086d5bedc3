// Package entity holds ids, and the records that say where each entity is.
package entity
