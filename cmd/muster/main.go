// Muster checks and tries out a game's files without running the game. It knows
// the stock components; package tool builds the same program for a game's own.
//
// Run "muster help" for its commands.
package main

import (
	"github.com/muster/muster/kit"
	"github.com/muster/muster/kit/tiled"
	"github.com/muster/muster/tool"
)

func main() { tool.Main(kit.Register, tiled.Register) }
