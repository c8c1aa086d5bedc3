package inspect

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/muster/muster/internal/literal"
)

const (
	maxHeader = 32 << 10
	maxQuery  = 8 << 10
	maxBody   = 64 << 10

	// clientPatience bounds each wait for a client to send or take bytes.
	clientPatience = 30 * time.Second
)

//go:embed page
var page embed.FS

// mediaTypes does not use package mime, whose answers depend on the machine.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// reads are the GET calls. Each checks its parameters and returns the work.
var reads = map[string]func(url.Values) (task, error){
	"status":    always((*game).status),
	"catalog":   always((*game).catalog),
	"systems":   always((*game).systems),
	"resources": always((*game).resources),
	"states":    always((*game).states),
	"clients":   readClients,
	"storage":   readStorage,
	"entities":  readEntities,
	"entity":    aboutEntity((*game).entity),
	"prefab":    aboutEntity((*game).prefabText),
}

// writes are the POST calls.
var writes = map[string]func(*game, change) (any, error){
	"set":      (*game).set,
	"add":      (*game).add,
	"remove":   (*game).remove,
	"revert":   (*game).revert,
	"link":     (*game).link,
	"unlink":   (*game).unlink,
	"create":   (*game).create,
	"spawn":    (*game).spawn,
	"clone":    (*game).clone,
	"reparent": (*game).reparent,
	"destroy":  (*game).destroy,
	"enable":   (*game).enable,
	"undo":     (*game).undo,
	"pause":    (*game).pause,
	"step":     (*game).step,
	"rewind":   (*game).rewind,
	"state":    (*game).setState,
}

func always[R any](read func(*game) R) func(url.Values) (task, error) {
	return func(url.Values) (task, error) {
		return func(g *game, _ time.Time) (any, error) { return read(g), nil }, nil
	}
}

// A failure is an error with an HTTP status. Any other error is the user's mistake.
type failure struct {
	status int
	error
}

func failf(status int, format string, args ...any) error {
	return failure{status, fmt.Errorf(format, args...)}
}

// ServeHTTP serves the page and the calls that it makes.
func (in *Inspector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	protect(w.Header())
	dir, name := path.Split(r.URL.Path)
	var body []byte
	err := in.admit(r)
	switch {
	case err != nil:
	case path.Base(dir) == "api" && name != "" && path.Ext(name) == "":
		body, err = in.call(w, r, name)
	default:
		body, err = pageFile(w, r, name)
	}
	// A ResponseWriter may have no deadlines, and a client may be gone.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(clientPatience))
	if err != nil {
		f := failure{status: http.StatusBadRequest}
		errors.As(err, &f)
		http.Error(w, printableLines(err.Error()), f.status)
		return
	}
	_, _ = w.Write(body)
}

func printableLines(text string) string {
	lines := strings.Split(literal.Shorten(text, maxText), "\n")
	for i, line := range lines {
		lines[i] = literal.Printable(line)
	}
	return strings.Join(lines, "\n")
}

func pageFile(w http.ResponseWriter, r *http.Request, name string) ([]byte, error) {
	if name == "" {
		name = "index.html"
	}
	body, err := page.ReadFile("page/" + name)
	switch {
	case err != nil:
		return nil, failf(http.StatusNotFound, "there is no %s here; the inspector's address ends in a slash", literal.Show(name))
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		return nil, wrongMethod(w, http.MethodGet)
	}
	w.Header().Set("Content-Type", mediaTypes[path.Ext(name)])
	return body, nil
}

func wrongMethod(w http.ResponseWriter, want string) error {
	w.Header().Set("Allow", want)
	return failf(http.StatusMethodNotAllowed, "the method must be %s", want)
}

func (in *Inspector) call(w http.ResponseWriter, r *http.Request, name string) ([]byte, error) {
	if err := in.authorize(r); err != nil {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return nil, err
	}
	if name == "save" {
		return in.download(w, r)
	}
	t, err := in.taskFor(w, r, name)
	if err != nil {
		return nil, err
	}
	reply, err := in.queue.do(r.Context(), in.timeout, t)
	if err != nil {
		return nil, err
	}
	w.Header().Set("Content-Type", "application/json")
	return json.Marshal(reply)
}

func (in *Inspector) taskFor(w http.ResponseWriter, r *http.Request, name string) (task, error) {
	read, write := reads[name], writes[name]
	switch {
	case len(r.URL.RawQuery) > maxQuery:
		return nil, failf(http.StatusRequestURITooLong, "the parameters are over the limit of %d KiB", maxQuery>>10)
	case read != nil && r.Method == http.MethodGet:
		params, err := url.ParseQuery(r.URL.RawQuery)
		if err != nil {
			return nil, err
		}
		return read(params)
	case read != nil:
		return nil, wrongMethod(w, http.MethodGet)
	case write == nil:
		return nil, failf(http.StatusNotFound, "there is no call %s", literal.Show(name))
	case r.Method != http.MethodPost:
		return nil, wrongMethod(w, http.MethodPost)
	}
	if err := in.permitChange(r); err != nil {
		return nil, err
	}
	c, err := readChange(w, r, name)
	return func(g *game, _ time.Time) (any, error) {
		if c.late() {
			return nil, errLate
		}
		return write(g, c)
	}, err
}

func readChange(w http.ResponseWriter, r *http.Request, route string) (c change, err error) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(clientPatience))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return c, failf(http.StatusRequestEntityTooLarge, "the request is over the limit of %d KiB", maxBody>>10)
	} else if err != nil {
		return c, err
	}
	_ = control.SetReadDeadline(time.Time{}) // or it would cancel a long wait for the game
	if c, err = parseChange(body); err != nil {
		return c, err
	}
	return c, checkKeys(route, body)
}
