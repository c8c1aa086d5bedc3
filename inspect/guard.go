package inspect

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/muster/muster/internal/literal"
)

// contentPolicy lets the page load only its own files, and keeps it out of
// frames. The last directive makes the browser refuse to parse a string as markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

func protect(h http.Header) {
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
}

// hostOf returns the bare, lower-case host of an address that may have a port.
func hostOf(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	return strings.ToLower(strings.TrimSuffix(strings.Trim(address, "[]"), "."))
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.Unmap().IsLoopback()
}

// admit checks where a request comes from and whom it is addressed to.
func (c *config) admit(r *http.Request) error {
	if c.token == "" && !isLoopback(hostOf(r.RemoteAddr)) {
		return failf(http.StatusForbidden, "this inspector has no token, so it serves only its own machine; see inspect.WithToken")
	}
	host := hostOf(r.Host)
	_, err := netip.ParseAddr(host)
	if host == "localhost" || isLoopback(host) || err == nil && c.token != "" || slices.Contains(c.hosts, host) {
		return nil
	}
	return failf(http.StatusForbidden, "the host %s is not one of this inspector's; see inspect.WithHosts", literal.Show(host))
}

// authorize checks the token, which is percent-encoded so that it can be any
// text. The page's own files hold nothing of the game, and need none.
func (c *config) authorize(r *http.Request) error {
	if c.token == "" {
		return nil
	}
	encoded, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	given, _ := url.PathUnescape(encoded)
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(c.token))
	if subtle.ConstantTimeCompare(a[:], b[:]) != 1 {
		return failf(http.StatusUnauthorized, "the token is missing or wrong")
	}
	return nil
}

// permitChange checks a request that would change the game.
func (c *config) permitChange(r *http.Request) error {
	var origins http.CrossOriginProtection
	mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	switch {
	case origins.Check(r) != nil:
		return failf(http.StatusForbidden, "a page from another origin cannot change the game")
	case c.readOnly:
		return failf(http.StatusForbidden, "this inspector is read-only")
	case !strings.EqualFold(strings.TrimSpace(mediaType), "application/json"): // which no form can send
		return failf(http.StatusUnsupportedMediaType, "the body must be application/json")
	}
	return nil
}
