package inspect

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/muster/muster/internal/literal"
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
	On     bool      `json:"on"`
	Frame  *uint64   `json:"frame"`

	// Deadline is in Unix milliseconds by the game's clock, or 0. A stopped process reads
	// a request only when it resumes, and cannot otherwise tell how long that has waited.
	Deadline int64 `json:"deadline"`
}

var errLate = failf(http.StatusGatewayTimeout, "the change reached the game after its deadline, so nothing was done")

func (c change) late() bool { return c.Deadline != 0 && time.Now().UnixMilli() > c.Deadline }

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

func (id *entityID) UnmarshalText(text []byte) error {
	if *id = (entityID{}); string(text) != "none" && id.Entity.UnmarshalText(text) != nil {
		return failf(http.StatusBadRequest, "%s is not a UUID", literal.Show(string(text)))
	}
	return nil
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
