package save_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/muster/muster/save"
)

func TestDumpAndDiffWriteNothingForABadSave(t *testing.T) {
	file, _ := savedAs(7)
	var out strings.Builder
	wantError(t, save.Dump(&out, bytes.NewReader(file[:30])), save.ErrTruncated)
	_, err := save.Diff(&out, bytes.NewReader(file), strings.NewReader("hello"))
	wantError(t, err, save.ErrForeign, "second save")
	wantSame(t, "the output", out.String(), "")
}

func TestDiffCountsAndReportsLostOutput(t *testing.T) {
	seven, _ := savedAs(7)
	eight, _ := savedAs(8)
	_, closed := io.Pipe()
	ok(closed.Close())
	if n, err := save.Diff(closed, bytes.NewReader(seven), bytes.NewReader(seven)); n != 0 || err != nil {
		t.Errorf("a save and itself: %d, %v", n, err)
	}
	if n, err := save.Diff(closed, bytes.NewReader(seven), bytes.NewReader(eight)); n == 0 || !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("two saves: %d, %v", n, err)
	}
}
