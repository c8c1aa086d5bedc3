package prefabfile

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/muster/muster/internal/literal"
)

// Decode returns data as UTF-8 with \n line ends and no byte order mark. If it is
// not text, Decode returns the text before the fault, and the cause.
func Decode(data []byte) (text, cause string) {
	if len(data) > MaxSize {
		return "", fmt.Sprintf("the file is larger than the limit of %d MiB", MaxSize>>20)
	}
	// UTF-8 passes through as it is, so that an invalid byte can be named below.
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", "the file is not text: " + err.Error()
	}
	text = strings.ReplaceAll(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "\r", "\n")
	text = strings.TrimSuffix(text, "\x1a") // DOS tools end a file with this mark.
	// The decoder puts U+FFFD for a broken character, but a file may hold that too.
	count := func(in []byte, s string) int { return bytes.Count(in, []byte(s)) }
	damaged := count(decoded, "\ufffd") > count(data, "\ufffd")+count(data, "\xfd\xff")+count(data, "\xff\xfd")
	for i, r := range text {
		switch {
		case r == 0:
			return text[:i], "the file is not UTF-8 text: it holds a zero byte, as do binary files, UTF-32, and UTF-16 without a byte order mark; save it as UTF-8"
		case r != '\n' && literal.IsControl(r):
			return text[:i], fmt.Sprintf("the file is not text: it holds the control character 0x%02X", r)
		case r == utf8.RuneError && damaged:
			return text[:i], "invalid UTF-16: a character is damaged, or the file is cut short"
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd"):
			return text[:i], fmt.Sprintf("invalid UTF-8 (byte 0x%02X), perhaps Windows-1252 or another legacy encoding; save the file as UTF-8", text[i])
		}
	}
	return text, ""
}
