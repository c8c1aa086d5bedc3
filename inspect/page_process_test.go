//go:build unix

package inspect_test

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/muster/muster/inspect"
	"github.com/muster/muster/prefab"
	"github.com/muster/muster/registry"
	"github.com/muster/muster/system"
)

var processParts = []pagePart{{"FrozenProcess", pageFrozenProcess}, {"RestartedProcess", pageRestartedProcess}}

// With this variable, the test program is a game that serves at that address.
const gameAddress = "MUSTER_TEST_GAME"

func TestMain(m *testing.M) {
	if address := os.Getenv(gameAddress); address != "" {
		log.Fatal(runGame(address))
	}
	m.Run()
}

// runGame prints the address of its one entity's page, and plays until its input ends.
func runGame(address string) error {
	w, lib := registry.NewWorld(registry.WithSeed(1)), prefab.NewLibrary()
	s, e := system.NewScheduler(w), w.Create()
	registry.Add(w, e, Health{10, 20})
	if err := lib.Load("rock.prefab", strings.NewReader("name = Rock")); err != nil {
		return err
	}
	in, err := inspect.Listen(s, address, inspect.WithPrefabs(lib), inspect.WithTimeout(2*time.Second))
	if err != nil {
		return err
	}
	fmt.Printf("%s#entity=%v\n", in.URL(), e)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	for ; err == nil; time.Sleep(5 * time.Millisecond) {
		err = s.Update(5 * time.Millisecond)
	}
	return err
}

// startGame returns a game's process and page, and a function that ends it.
func startGame(t *testing.T, address string) (game *os.Process, url string, stop func()) {
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), gameAddress+"="+address), os.Stderr
	out, err := cmd.StdoutPipe()
	must(t, err, second(cmd.StdinPipe()), cmd.Start())
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	t.Cleanup(stop)
	url, err = bufio.NewReader(out).ReadString('\n')
	must(t, err)
	return cmd.Process, strings.TrimSpace(url), stop
}

const (
	current = "inspect_test.Health.current"
	maximum = "inspect_test.Health.max"
)

func (b *browser) openProcess(url string) {
	b.load(url)
	b.see("#state", "running")
	b.see("#spawn-prefab", "")
	b.seeValue(current, "10")
}

func pageFrozenProcess(t *testing.T, b *browser) {
	game, url, _ := startGame(t, "127.0.0.1:0")
	b.openProcess(url)
	must(t, game.Signal(syscall.SIGSTOP))
	b.fill(input(current), "1\n")
	b.see("#state", "stalled")
	b.see("#trouble", "stopped in a debugger")
	b.see(".field .error", "will not make this change")
	must(t, game.Signal(syscall.SIGCONT))

	b.see("#state", "running")
	b.fill(input(maximum), "30\n") // The game gets to this after the first.
	b.miss(".edited, .field .error", "")
	b.seeValue(maximum, "30")
	b.seeValue(current, "10")
	b.click("#undo", "")
	b.see("#undo:disabled", "")
}

func pageRestartedProcess(t *testing.T, b *browser) {
	_, url, stop := startGame(t, "127.0.0.1:0")
	b.openProcess(url)
	b.fill(input(maximum), "lots\n")
	b.see(".field .error", "lots")
	stop()
	b.see("#state", "offline")
	b.click("#pause", "")
	b.click("#spawn-prefab", "")
	b.click("#clone", "")
	b.fill(input(current), "1\n")
	for _, where := range []string{"#message", "#spawn-error", "#entity-error", ".field .error"} {
		b.see(where, "cannot be reached")
	}

	startGame(t, fmt.Sprint(b.waitFor("location.host")))
	b.see("#state", "running")
	b.miss(".error, #trouble, [aria-invalid=true]", "")
	b.seeValue(current, "10")
	b.seeValue(maximum, "20")
	b.see("#census", "1 entity")
}
