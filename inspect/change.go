package inspect

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/muster/muster/internal/literal"
	"github.com/muster/muster/internal/suggest"
	"github.com/muster/muster/registry"
)

// A change is the body of a POST. Each call reads the fields that it needs.
type change struct {
	Entity entityID  `json:"entity"` // zero for a resource or a system
	Target entityID  `json:"target"` // of a link
	Parent *entityID `json:"parent"`
	Type   typeRef   `json:"type"`
	Field  string    `json:"field"`
	Text   string    `json:"text"`
	Name   string    `json:"name"` // of a prefab, a system, a state's type or a new entity
	Deep   bool      `json:"deep"`
	On     *bool     `json:"on"`
	Frame  *uint64   `json:"frame"`

	// Deadline is in Unix milliseconds by the game's clock, or 0. A stopped process reads
	// a request only when it resumes, and cannot otherwise tell how long that has waited.
	Deadline int64 `json:"deadline"`
}

var errLate = failf(http.StatusGatewayTimeout, "the change reached the game after its deadline, so nothing was done")

func (c change) late() bool { return c.Deadline != 0 && time.Now().UnixMilli() > c.Deadline }

func (c change) on() bool { return c.On != nil && *c.On }

// lenient is the routes that released programs may send further keys to, each with the
// key that it cannot do without. Only if that is missing is an unknown one an error.
var lenient = map[string]string{"set": "text", "spawn": "name", "destroy": "entity", "enable": "on", "pause": "on", "step": ""}

// checkKeys refuses a key that looks like a slip, since a missing one reads as false or empty.
func checkKeys(route string, body []byte) error {
	var given map[string]json.RawMessage
	_ = json.Unmarshal(body, &given) // It has been read as a change.
	keys := slices.Sorted(maps.Keys(given))
	has := func(list []string, key string) bool {
		return slices.ContainsFunc(list, func(other string) bool { return strings.EqualFold(key, other) })
	}
	if needed, ok := lenient[route]; ok && (needed == "" || has(keys, needed)) {
		return nil
	}
	var known []string
	for f := range reflect.TypeFor[change]().Fields() {
		known = append(known, f.Tag.Get("json"))
	}
	for _, key := range keys {
		if !has(known, key) {
			return fmt.Errorf("the body has the unknown key %s%s", literal.Show(key), suggest.Hint(key, slices.Values(known)))
		}
	}
	return nil
}

func parseChange(body []byte) (c change, err error) {
	err = json.Unmarshal(body, &c)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return c, fmt.Errorf("the body is not a change: %q cannot be a %s", wrong.Field, literal.Shorten(wrong.Value, 40))
	} else if _, plain := errors.AsType[failure](err); err != nil && !plain {
		return c, fmt.Errorf("the body is not a change: %w", err)
	}
	return c, err
}

// An entityID is an entity as a request names it: by its UUID, or as "none".
type entityID struct{ registry.Entity }

func (id *entityID) UnmarshalText(text []byte) (err error) {
	id.Entity, err = parseEntity(string(text))
	return err
}

func parseEntity(text string) (e registry.Entity, err error) {
	if text != "none" && e.UnmarshalText([]byte(text)) != nil {
		err = failf(http.StatusBadRequest, "%s is not a UUID", literal.Show(text))
	}
	return e, err
}

// A typeRef is a type as a request names it: by its number or its name.
type typeRef struct {
	id   uint32
	name string
}

func (t *typeRef) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, &t.id) != nil && json.Unmarshal(text, &t.name) != nil {
		return failf(http.StatusBadRequest, "%s is neither the name nor the number of a type", literal.Show(string(text)))
	}
	return nil
}
