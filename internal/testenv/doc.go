// Package testenv tells tests how they were built, and what they allocate.
package testenv
