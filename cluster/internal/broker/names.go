package broker

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// MaxZoneName is the most bytes in a zone's name.
const MaxZoneName = 64

// CheckZone returns an error for what cannot be a zone's name.
func CheckZone(name string) error {
	if name == "" || len(name) > MaxZoneName || !utf8.ValidString(name) {
		return fmt.Errorf("a zone's name must be 1 to %d bytes of UTF-8, and %.80q is not", MaxZoneName, name)
	}
	return nil
}

var clusterName = regexp.MustCompile(`^[a-z0-9_-]{1,32}$`)

// CheckCluster returns an error for what cannot be a cluster's name. That becomes the name of
// folders on the server, which may not tell cases apart.
func CheckCluster(name string) error {
	if !clusterName.MatchString(name) {
		return fmt.Errorf("a cluster's name must be 1 to 32 of a-z, 0-9, _ and -, and %.80q is not", name)
	}
	return nil
}

// Token returns a zone's name as one token of a subject or a key. Every byte that could
// mean something there becomes = and two hexadecimal digits, so no two names give one token.
func Token(zone string) string {
	var b strings.Builder
	for _, c := range []byte(zone) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-' {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "=%02X", c)
		}
	}
	return b.String()
}

var escape = regexp.MustCompile(`=[0-9A-F]{2}`)

// ZoneOf undoes Token, and reports whether that could have made the token.
func ZoneOf(token string) (zone string, ok bool) {
	zone = escape.ReplaceAllStringFunc(token, func(code string) string {
		c, _ := strconv.ParseUint(code[1:], 16, 8)
		return string([]byte{byte(c)})
	})
	return zone, CheckZone(zone) == nil && Token(zone) == token
}

// A Topic is one kind of subject, of which each zone has one.
type Topic string

// The first three are kept in the journal's stream, and the last is not kept.
const (
	Journal Topic = "log.out"   // This has what the zone has committed. Only its holder writes it.
	Inbox   Topic = "log.in"    // This has what other zones have sent it.
	Aside   Topic = "log.aside" // This has what it could make nothing of.
	Border  Topic = "border"    // This has its neighbours' packets.
)

// Subject returns a zone's subject.
func (c *Conn) Subject(t Topic, zone string) string { return c.Under(string(t) + "." + Token(zone)) }

// Under returns a subject of the cluster.
func (c *Conn) Under(rest string) string { return "muster." + c.cluster + "." + rest }

// Asset returns the name of one of the cluster's streams or buckets.
func (c *Conn) Asset(what string) string { return "muster_" + c.cluster + "_" + what }
