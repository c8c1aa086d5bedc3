package ebitenrender_test

import (
	"log"
	"os"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"
)

// suite runs the tests as one Update, since pixels can be read only while
// Ebitengine runs. That takes a display, which xvfb-run can supply.
type suite struct {
	m    *testing.M
	code int
}

func (s *suite) Update() error {
	s.code = s.m.Run()
	return ebiten.Termination
}

func (*suite) Draw(*ebiten.Image) {}

func (*suite) Layout(int, int) (int, int) { return 64, 64 }

func TestMain(m *testing.M) {
	s := &suite{m: m, code: 1}
	if err := ebiten.RunGame(s); err != nil {
		log.Fatal(err)
	}
	os.Exit(s.code)
}
