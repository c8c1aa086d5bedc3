package ws

import (
	"errors"
	"fmt"
	"net/url"
	"unicode/utf8"

	"github.com/muster/muster/replicate"
)

// Redirect returns an error by which Admit or Join sends the dialler to another URL, whose scheme is
// ws, wss, http or https. The [Conn] dials its scheme, host and path at once, with the query of
// the URL that was given to [Dial]. An empty URL stands for that one.
//
// The error wraps [ErrRedirected], unless the URL is of another form or longer than the 123 bytes that
// a close frame holds. It then says so, and refuses the client as any other error does.
func Redirect(url string) error {
	switch {
	case url == "":
	case len(url) > maxReason:
		return fmt.Errorf("cannot redirect to a URL of %d bytes, as a close frame holds %d", len(url), maxReason)
	case !utf8.ValidString(url):
		return errors.New("cannot redirect to a URL that is not UTF-8")
	default:
		if _, err := socketURL(url); err != nil {
			return fmt.Errorf("cannot redirect: %w", err)
		}
	}
	return redirectError{url}
}

// Redirect is the function [Redirect] for a client that has joined. Like [Handler.Kick] it closes the Client, so
// no later tick is sent to it, and Leave is called by the next Receive or Send, with an error that
// wraps [ErrRedirected]. For a URL that the function does not take, the client is kicked, and that error says why.
//
// If the avatar has left the World, call it before the next Send, or the client sees it go.
func (h *Handler[P]) Redirect(c *replicate.Client, url string) {
	if err := Redirect(url); errors.Is(err, ErrRedirected) {
		h.dismiss(c, codeRedirected, err)
	} else {
		h.Kick(c, err.Error())
	}
}

// A redirectError is a redirection, at the server's end. Its URL is the whole reason of the close frame.
type redirectError struct{ url string }

func (e redirectError) Error() string {
	if e.url == "" {
		return fmt.Sprintf("%v to the URL that was first dialled", ErrRedirected)
	}
	return fmt.Sprintf("%v to %q", ErrRedirected, e.url)
}

func (redirectError) Unwrap() error { return ErrRedirected }

// promptRedirects is how many redirections in a row, with no join, are followed without a wait.
const promptRedirects = 4

// A route is where a Conn dials.
type route struct {
	first, next *url.URL
	redirects   int // There have been this many since the last join.
}

// follow takes the reason of a close frame with codeRedirected. It fails for one that must not be followed.
func (r *route) follow(reason string) error {
	if r.redirects++; reason == "" {
		r.next = r.first
		return nil
	}
	to, err := socketURL(reason)
	switch {
	case err != nil:
		return fmt.Errorf("%w: the server redirects to a bad URL: %w", ErrRefused, err)
	case r.next.Scheme == "wss" && to.Scheme != "wss":
		return fmt.Errorf("%w: the server redirects from wss to %q, which is not encrypted", ErrRefused, reason)
	}
	r.next = &url.URL{Scheme: to.Scheme, Host: to.Host, Path: to.Path, RawPath: to.RawPath, RawQuery: r.first.RawQuery}
	return nil
}
