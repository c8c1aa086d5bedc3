package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Sample returns a file that another project made, from the folder that the variable
// MUSTER_SAMPLES names. Without that it skips the test.
func Sample(t testing.TB, name string) []byte {
	t.Helper()
	folder := os.Getenv("MUSTER_SAMPLES")
	if folder == "" {
		t.Skipf("MUSTER_SAMPLES does not name a folder with %s", name)
	}
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}
