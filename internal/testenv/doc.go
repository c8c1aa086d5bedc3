// Package testenv tells tests how they were built, what they allocate, and where samples are.
package testenv
