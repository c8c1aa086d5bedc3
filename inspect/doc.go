// Package inspect shows a running game in a web browser: its entities and their
// components, its systems and their times, and its storage. The page is embedded
// and fetches nothing from outside. docs/inspector.md in the repository describes it.
//
// # Adding it to a game
//
// [Listen] serves the page on loopback, and [Inspector.URL] says where. [New]
// returns just the [net/http.Handler], for a server of your own. [WithPrefabs]
// lets the page spawn.
//
// # What it costs
//
// The World is touched only at the end of [system.Scheduler.Update], on the game's
// goroutine, so keep calling Update while the game is paused. With no page open
// that is a check of two flags. A long search is spread over frames, and replies
// are sent from other goroutines, so a slow client holds up nothing. If the game
// stops updating, requests fail after [WithTimeout].
//
// # Who can use it
//
// Without [WithToken], only clients on the same machine. Pages of other sites
// cannot read or change anything; see [WithHosts]. [ReadOnly] refuses every change.
package inspect
