package tool_test

import (
	"os"
	"time"

	"github.com/muster/muster/kit"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/tool"
)

type Weapon struct {
	Damage int
	Reload time.Duration
}

func registerGame(w *registry.World) error {
	_, err := registry.Register[Weapon](w, "Weapon", registry.Default(Weapon{Damage: 10, Reload: time.Second}))
	return err
}

func ExampleMain() {
	tool.Main(kit.Register, registerGame)
}

func ExampleRun() {
	tool.Run([]string{"gametool", "types", "Weapon"}, os.Stdout, os.Stderr, kit.Register, registerGame)
	// Output:
	// Weapon
	//   p0  damage  int       10
	//   p1  reload  duration  1s
}
