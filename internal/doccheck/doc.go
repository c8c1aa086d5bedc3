// Package doccheck tests the manual against the code.
package doccheck
