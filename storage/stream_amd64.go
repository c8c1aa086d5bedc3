//go:build !purego

package storage

// repeatBlock fills dst with copies of block. The lengths are multiples of the
// block's and of 64, and dst starts on a cache line. The stores bypass the
// cache, which saves reading each line before it is overwritten.
//
//go:noescape
func repeatBlock(dst, block []byte)
