package prefabfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/muster/muster/internal/literal"
)

// decode returns data as UTF-8 with \n line ends and no byte order mark. If it
// cannot, it returns the text before the fault, and the cause.
func decode(data []byte) (text, cause string) {
	starts := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	encoding := "UTF-16"
	switch {
	case len(data) > MaxSize:
		return "", fmt.Sprintf("the file is larger than the limit of %d MiB", MaxSize>>20)
	case starts("\xff\xfe\x00\x00") || starts("\x00\x00\xfe\xff"):
		return "", "the file is encoded as UTF-32; save it as UTF-8"
	case starts("\xff\xfe"):
		text, cause = decodeUTF16(data[2:], binary.LittleEndian)
	case starts("\xfe\xff"):
		text, cause = decodeUTF16(data[2:], binary.BigEndian)
	case len(data) >= 4 && (data[0] == 0) != (data[1] == 0) && (data[0] == 0) == (data[2] == 0) && (data[1] == 0) == (data[3] == 0):
		return "", "the file is not UTF-8 text: it looks like UTF-16 without a byte order mark; save it as UTF-8"
	default:
		text, encoding = strings.TrimPrefix(string(data), "\ufeff"), "UTF-8"
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	text = strings.TrimSuffix(text, "\x1a") // the end-of-file mark of DOS tools
	for i, r := range text {
		if r != '\n' && literal.IsControl(r) {
			return text[:i], fmt.Sprintf("the file is not %s text: it holds the control character 0x%02X", encoding, r)
		}
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			return text[:i], fmt.Sprintf("invalid UTF-8 (byte 0x%02X), perhaps Windows-1252 or another legacy encoding; save the file as UTF-8", text[i])
		}
	}
	return text, cause
}

func decodeUTF16(data []byte, order binary.ByteOrder) (text, cause string) {
	var b strings.Builder
	b.Grow(len(data) / 2)
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			low := rune(0)
			if len(data) >= 4 {
				data = data[2:]
				low = rune(order.Uint16(data))
			}
			if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
				return b.String(), "invalid UTF-16: half of a surrogate pair; save the file as UTF-8"
			}
		}
		b.WriteRune(r)
	}
	if len(data) > 0 {
		cause = "invalid UTF-16: the file ends in the middle of a character"
	}
	return b.String(), cause
}
