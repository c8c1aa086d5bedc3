package watch

import (
	"io/fs"
	"os"
)

// A stamp tells whether a path still leads to the same file, unchanged. Size and
// time are not enough, since a deploy may give every file one time. The zero
// stamp equals no other.
type stamp struct {
	info       fs.FileInfo
	identified bool // the system said which file this is
}

// stampOf must be called right after the Stat: on Windows, the first SameFile
// looks the file up by its path.
func stampOf(info fs.FileInfo) stamp { return stamp{info, os.SameFile(info, info)} }

func (s stamp) sameFile(t stamp) bool {
	return s.info != nil && t.info != nil && (!s.identified || !t.identified || os.SameFile(s.info, t.info))
}

func (s stamp) equal(t stamp) bool {
	return s.sameFile(t) && s.info.Size() == t.info.Size() && s.info.ModTime().Equal(t.info.ModTime()) &&
		changeTime(s.info) == changeTime(t.info)
}
