package prefabfile

import (
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for data, want := range map[string]string{
		"":                              "",
		"\xff\xfe":                      "",
		"\ufeffé\r\n\r\x1a":             "é\n\n",
		"a\ufffd":                       "a\ufffd",
		"\xff\xfea\x00=\xd8\x00\xde":    "a😀",
		"\xfe\xff\x00a\x00\r\x00\x1a":   "a\n",
		"\xff\xfe\xff\xfea\x00\xfd\xff": "\ufeffa\ufffd",
		"\xff\xfe" + strings.Repeat("\x2d\x4e", 5000): strings.Repeat("中", 5000),
	} {
		if text, cause := Decode([]byte(data)); text != want || cause != "" {
			t.Errorf("%.40q gave %.40q, and the cause %q", data, text, cause)
		}
	}
}

func TestDecodeRefusesWhatIsNotText(t *testing.T) {
	for data, want := range map[string]string{
		"\ufeffcaf\xe9":                 "invalid UTF-8 (byte 0xE9)",
		"\xff\xfe\x00\x00a\x00\x00\x00": "UTF-32",
		"\x00\x00\xfe\xff\x00\x00\x00a": "UTF-32",
		"\x00a\x00b":                    "UTF-16 without a byte order mark",
		"\xff\xfea\x00\x03\x00":         "control character 0x03",
		"\xff\xfea\x00\x00\xd8":         "invalid UTF-16",
		"PK\x03\x04":                    "control character 0x03",
	} {
		if _, cause := Decode([]byte(data)); !strings.Contains(cause, want) {
			t.Errorf("%q gave the cause %q, want %q", data, cause, want)
		}
	}
}
