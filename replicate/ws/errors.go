package ws

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/muster/muster/registry"
	"github.com/muster/muster/replicate"
)

// The reasons for which a connection ends, beside those of package replicate, those of the
// network, and registry.ErrFull for a full server. Test for them with [errors.Is].
var (
	// ErrRefused is a client that Admit or Join did not let in. The error ends with their text.
	ErrRefused = errors.New("refused")
	// ErrKicked is a client that the game has kicked, or whose replicate.Client it has closed.
	ErrKicked = errors.New("kicked")
	// ErrRedirected is a client that was sent to another URL, by [Redirect] or [Handler.Redirect].
	ErrRedirected = errors.New("redirected")
	// ErrTimeout is an end that was silent for too long, or did not take what it was sent.
	ErrTimeout = errors.New("timed out")
	// ErrFlood is a client that sent more than Config.MessageRate or Config.ByteRate allows.
	ErrFlood = errors.New("sending too fast")
)

// A closeCode is the status in a WebSocket close frame.
type closeCode uint16

// A browser may send only 1000, and the codes from 3000 on.
const (
	codeGoodbye      closeCode = 1000
	codeGoingAway    closeCode = 1001
	codeNone         closeCode = 1005 // This stands for a frame that has no code.
	codeFull         closeCode = 1013
	codeRefused      closeCode = 4000
	codeKicked       closeCode = 4001
	codeIncompatible closeCode = 4002
	codeTooLarge     closeCode = 4003
	codeBadPacket    closeCode = 4004
	codeFlood        closeCode = 4005
	codeTimeout      closeCode = 4006
	codeRedirected   closeCode = 4007 // Its reason is a URL.
)

var causes = map[closeCode]error{
	codeFull:         registry.ErrFull,
	codeRefused:      ErrRefused,
	codeKicked:       ErrKicked,
	codeIncompatible: replicate.ErrIncompatible,
	codeTooLarge:     replicate.ErrTooLarge,
	codeBadPacket:    replicate.ErrDamaged,
	codeFlood:        ErrFlood,
	codeTimeout:      ErrTimeout,
	codeRedirected:   ErrRedirected,
}

// packetCode returns the code for a message or a packet that could not be taken.
func packetCode(err error) closeCode {
	switch {
	case errors.Is(err, replicate.ErrIncompatible):
		return codeIncompatible
	case errors.Is(err, replicate.ErrTooLarge):
		return codeTooLarge
	}
	return codeBadPacket
}

// A closeError is a close frame from the other end.
type closeError struct {
	code   closeCode
	reason string
}

func (e closeError) Error() string {
	switch {
	case e.code == codeRedirected:
		return redirectError{e.reason}.Error()
	case e.reason == "":
		return fmt.Sprintf("the other end closed the connection with code %d", e.code)
	case e.code == codeRefused && !strings.ContainsFunc(e.reason, unicode.IsControl):
		return fmt.Sprintf("%v: %s", ErrRefused, e.reason)
	}
	return fmt.Sprintf("the other end closed the connection: %q", e.reason)
}

func (e closeError) Unwrap() error { return causes[e.code] }

// maxReason is the most bytes of text in a close frame.
const maxReason = 123

// closeReason returns as much of an error's text as a close frame can hold, or the URL of a redirection.
func closeReason(err error) string {
	if redirected, ok := errors.AsType[redirectError](err); ok {
		return redirected.url
	}
	text := strings.ToValidUTF8(err.Error(), "\uFFFD")
	if len(text) <= maxReason {
		return text
	}
	end := maxReason
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}
