package literal

import (
	"reflect"
	"strings"
	"testing"
)

func TestListsOfLargeElements(t *testing.T) {
	var list []struct {
		N   int
		Pad [1 << 16]byte `prefab:"-"`
	}
	dst := reflect.ValueOf(&list).Elem()
	if err := Parse("[1, 2, 3, 4, 5, 6]", dst); err != nil || len(list) != 6 || cap(list) != 6 || list[0].N != 1 || list[5].N != 6 {
		t.Fatalf("%d elements, %v", len(list), err)
	}
	err := Parse("["+strings.Repeat("1,", 1<<14)+"]", dst)
	if err == nil || !strings.Contains(err.Error(), "1 GiB") || len(list) != 6 {
		t.Errorf("%d elements, %v", len(list), err)
	}
}
