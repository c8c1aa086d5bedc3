//go:build !amd64 || purego

package storage

// repeatBlock fills dst with copies of block.
func repeatBlock(dst, block []byte) {
	for len(dst) > 0 {
		dst = dst[copy(dst, block):]
	}
}
