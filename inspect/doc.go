// Package inspect shows and edits a running game in a web browser: its entities,
// systems, states, replication clients and storage. The page is embedded and fetches
// nothing from outside. docs/inspector.md in the repository describes it, and
// docs/inspector-api.md its HTTP routes.
//
// # Adding it to a game
//
// [Listen] serves the page on loopback, and [Inspector.URL] says where. [New]
// returns just the [net/http.Handler], for a server of your own. [WithPrefabs]
// lets the page spawn, and [WithHistory] lets it step backwards.
//
// # What it costs
//
// The World is touched only at the end of [system.Scheduler.Update], on the game's
// goroutine, so keep calling Update while the game is paused. With no page open
// and no history, that is a check of three flags. A long search is spread over frames,
// and replies are sent from other goroutines, so a slow client holds up nothing. If
// the game stops updating, requests fail after [WithTimeout].
//
// # Who can use it
//
// Without [WithToken], only clients on the same machine. Pages of other sites
// cannot read or change anything; see [WithHosts]. [ReadOnly] refuses every change.
package inspect
