package storage

// Bytes returns the size of the set's pages, in use or not. It leaves out
// whatever the values point to.
func (s *SparseSet) Bytes() int {
	const keySize = 4
	return s.values.room()*int(s.values.size) + len(s.keys)*pageCells*keySize + s.head.Index.Bytes()
}
