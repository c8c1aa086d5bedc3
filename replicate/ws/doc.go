// Package ws carries the packets of package replicate over WebSockets.
//
// The network is left to goroutines of its own. The World is touched, and the game's functions
// are called, only inside Receive, Send and Close, on the goroutine that calls those.
//
// # Serving
//
// [NewHandler] makes an http.Handler for a replicate.Server. Each tick, call [Handler.Receive],
// run the game, call the Server's Tick, and then [Handler.Send]. [Config] says who may join, what
// happens when they join and leave, and how much they may send.
//
// # Dialling
//
// [Dial] keeps a replicate.Mirror connected, and also works in a browser, built with GOOS=js
// and GOARCH=wasm. Each tick, call [Conn.Receive], give the input, and call [Conn.Send]. A
// connection that is lost is made again, and Receive fails only when that would be of no use.
//
// # Changing servers
//
// [Redirect] and [Handler.Redirect] send a client to another URL. It keeps its Mirror and its World.
//
// # Trying a bad network
//
// [DialConfig] can lose and delay packets.
package ws
