// Package saveslot keeps a player's save where the platform expects it: in the user's
// configuration folder on a desktop, and in local storage in a browser. It imports no
// engine, so a game's rules can use it.
package saveslot
